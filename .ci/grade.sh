#!/usr/bin/env bash
# Grades build/bin/bbc on the suites of cases in the given folder, which is not part of the project.
set -euo pipefail
shared=$1
generated=$(mktemp -d)
trap 'rm -rf "$generated"' EXIT

grade() {
  printf '%s: ' "$(basename "$1")"
  python "$shared/tools/grade.py" "$@"
}

grade "$shared/cases/recordings"
grade "$shared/cases/faults"
grade "$shared/cases/targets"
grade "$shared/cases/current" --min-exact 100
grade "$shared/cases/exports" --min-exact 96 --min-complete 90 --min-caught 100 --min-published 90
grade "$shared/cases/exporters" --min-exact 98.5 --min-complete 94 --min-caught 95 --min-published 90
grade "$shared/cases/field-reports" --min-exact 100 --min-caught 100
grade "$shared/cases/as-exported" --min-exact 92 --min-complete 87 --min-caught 90
grade "$shared/cases/reports" --min-exact 100 --min-caught 100
grade "$shared/cases/bindings" --min-exact 100

printf 'execution: '
python "$shared/tools/grade_execution.py" \
  "$shared"/cases/{exports,exporters,as-exported,reports,field-reports,faults,current,rewrites}

simplified() {
  printf 'simplified: '
  python "$shared/tools/grade_execution.py" --simplify "$@"
}
simplified "$shared"/cases/{rewrites,faults,reports,field-reports}
simplified "$shared"/cases/{exports,exporters} --max-nodes 85 --max-size-nodes 60
simplified "$shared"/cases/{exports,exporters} --static --max-nodes 98

python "$shared/tools/make_conformance.py" "$generated/conformance" >/dev/null
grade "$generated/conformance" --min-exact 99.5
for group in bad scale; do
  python "$shared/tools/make_stress.py" "$generated/$group" "$group" >/dev/null
  grade "$generated/$group"
done
