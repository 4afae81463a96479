cmake_minimum_required(VERSION 3.25)
project(tiny_runtime LANGUAGES CXX)

if(NOT TARGET bbc::bbc)
  find_package(bbc 0.1 CONFIG REQUIRED)
endif()

add_executable(tiny_runtime kernels.cc main.cc)
target_link_libraries(tiny_runtime PRIVATE bbc::bbc)
