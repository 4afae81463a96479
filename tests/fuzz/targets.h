#pragma once

#include <array>
#include <string_view>

// Each target takes any bytes, and throws std::logic_error if bbc breaks a promise on them.
namespace bbc::fuzz {

void FuzzLoader(std::string_view bytes);
void FuzzText(std::string_view text);
void FuzzPipeline(std::string_view bytes);
void FuzzFormula(std::string_view text);
void FuzzSignature(std::string_view text);
void FuzzSpec(std::string_view text);

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
  bool takes_model = false;  // Its input is an encoded ModelProto.
};

inline constexpr std::array kTargets = {
    Target{"loader", FuzzLoader, true},     Target{"text", FuzzText},
    Target{"pipeline", FuzzPipeline, true}, Target{"formula", FuzzFormula},
    Target{"signature", FuzzSignature},     Target{"spec", FuzzSpec}};

}  // namespace bbc::fuzz
