# The RocksDB engine. It also builds alone, against another RocksDB:
#   cmake -S THIS_FOLDER -B BUILD -DROCKSDB_ROOT=/usr -DJSON_INCLUDE=FOLDER_WITH_NLOHMANN
if(NOT COMMAND rockslab_target)
  cmake_minimum_required(VERSION 3.25)
  project(rockslab_rocksdb LANGUAGES CXX)
  include(../../common.cmake)
endif()

find_path(ROCKSDB_INCLUDE rocksdb/db.h HINTS "${ROCKSDB_ROOT}/include" REQUIRED)
if(NOT ROCKSDB_LIBRARIES)
  find_library(ROCKSDB_LIBRARIES rocksdb HINTS "${ROCKSDB_ROOT}/lib" REQUIRED)
endif()

add_library(rockslab_rocksdb MODULE describe.cpp engine.cpp events.cpp ingest.cpp options.cpp
                                    store.cpp)
rockslab_target(rockslab_rocksdb)
target_compile_definitions(rockslab_rocksdb PRIVATE NDEBUG)
target_include_directories(rockslab_rocksdb SYSTEM PRIVATE "${ROCKSDB_INCLUDE}")
rockslab_link(rockslab_rocksdb ${ROCKSDB_LIBRARIES})
target_link_options(rockslab_rocksdb PRIVATE LINKER:--no-undefined)
