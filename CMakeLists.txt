cmake_minimum_required(VERSION 3.25)
project(rockslab LANGUAGES CXX)

if(NOT SKBUILD)
  message(FATAL_ERROR "Build with `make env`, which supplies the compiler and the libraries.")
endif()

include(rockslab/native/common.cmake)
find_package(Threads REQUIRED)
find_path(HDR_INCLUDE hdr/hdr_histogram.h REQUIRED)
find_library(HDR_LIBRARY hdr_histogram REQUIRED)

file(GLOB RUNNER_SOURCES CONFIGURE_DEPENDS rockslab/native/runner/*.cpp)
add_executable(rockslab-runner ${RUNNER_SOURCES})
rockslab_target(rockslab-runner)
target_include_directories(rockslab-runner SYSTEM PRIVATE "${HDR_INCLUDE}")
target_link_libraries(rockslab-runner PRIVATE "${HDR_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS})

add_library(rockslab_null MODULE rockslab/native/engines/null.cpp)
rockslab_target(rockslab_null)

add_subdirectory(rockslab/native/engines/rocksdb)

install(TARGETS rockslab-runner rockslab_null rockslab_rocksdb DESTINATION rockslab/_bin)
