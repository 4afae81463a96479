#pragma once

// The library is built with hidden visibility: only what carries this mark is exported.
#define BBC_API __attribute__((visibility("default")))
