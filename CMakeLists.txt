# For add_subdirectory and FetchContent: runsheet::runsheet and runsheet::main. Meson builds the rest.
cmake_minimum_required(VERSION 3.20)
project(runsheet CXX)

find_package(Threads REQUIRED)
# Where Boost comes with no CMake files, the compiler finds its headers.
if(NOT TARGET Boost::headers)
  find_package(Boost 1.81 CONFIG QUIET)
endif()

include(packaging/runsheetUsage.cmake)
add_library(runsheet INTERFACE)
runsheet_set_usage(runsheet "${CMAKE_CURRENT_SOURCE_DIR}/include")
add_library(runsheet::runsheet ALIAS runsheet)

add_library(runsheet-main STATIC EXCLUDE_FROM_ALL src/main.cpp src/flags.cpp)
set_target_properties(runsheet-main PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(runsheet-main PUBLIC RUNSHEET_COMPILED_MAIN)
target_link_libraries(runsheet-main PUBLIC runsheet)
add_library(runsheet::main ALIAS runsheet-main)
