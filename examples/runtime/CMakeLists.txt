cmake_minimum_required(VERSION 3.25)
project(runtime LANGUAGES CXX)

set(BBC_GIT_URL "" CACHE STRING "Build bbc from this repository, in place of an installed one")
set(BBC_GIT_TAG main CACHE STRING "The commit, tag or branch to take from it")

if(BBC_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(bbc GIT_REPOSITORY ${BBC_GIT_URL} GIT_TAG ${BBC_GIT_TAG})
  FetchContent_MakeAvailable(bbc)
else()
  find_package(bbc 0.1 CONFIG REQUIRED)
endif()

add_executable(runtime main.cc)
target_link_libraries(runtime PRIVATE bbc::bbc)
