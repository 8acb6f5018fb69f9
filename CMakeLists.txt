cmake_minimum_required(VERSION 3.25)
project(rockslab LANGUAGES CXX)

if(NOT SKBUILD)
  message(FATAL_ERROR "Build with `make env`, which supplies the compiler and the libraries.")
endif()

include(rockslab/native/common.cmake)
find_package(Threads REQUIRED)
find_path(HDR_INCLUDE hdr/hdr_histogram.h REQUIRED)

# The package must run where the system's C++ library is older than the compiler's, and inside a
# Python that has loaded that one. So each part has its own inside, and shows it to no one.
add_link_options(-static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL LINKER:--gc-sections
                 LINKER:--strip-debug)

# Finds a shared library, and puts a copy into the package under the name that the loader asks for.
function(bundle variable soname)
  find_library(${variable} ${soname} REQUIRED)
  file(REAL_PATH "${${variable}}" file)
  install(PROGRAMS "${file}" DESTINATION rockslab/_bin/${ARGN} RENAME ${soname})
endfunction()
bundle(HDR_LIBRARY libhdr_histogram.so.6)
bundle(SNAPPY libsnappy.so.1)
bundle(LZ4 liblz4.so.1)
bundle(ZSTD libzstd.so.1)
bundle(ZLIB libz.so.1)
# The runner loads these only for a profile.
foreach(soname libprofiler.so.0 libtcmalloc.so.4 libunwind.so.8 libstdc++.so.6 libgcc_s.so.1)
  bundle(PROFILER_${soname} ${soname} profilers)
endforeach()
find_library(ROCKSDB_ARCHIVE librocksdb.a REQUIRED)
set(ROCKSDB_LIBRARIES "${ROCKSDB_ARCHIVE}" "${SNAPPY}" "${LZ4}" "${ZSTD}" "${ZLIB}")

file(GLOB RUNNER_SOURCES CONFIGURE_DEPENDS rockslab/native/runner/*.cpp)
# Beast is slow to compile, so its two users build beside the rest.
set_source_files_properties(rockslab/native/runner/http_client.cpp
                            rockslab/native/runner/http_service.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
function(runner name)
  add_executable(${name} ${RUNNER_SOURCES})
  rockslab_target(${name})
  target_compile_options(${name} PRIVATE -fPIE)  # profiles assume relative addresses
  target_link_options(${name} PRIVATE -pie)
  target_include_directories(${name} SYSTEM PRIVATE "${HDR_INCLUDE}")
  rockslab_link(${name} "${HDR_LIBRARY}")
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()
runner(rockslab-runner)

# For `make sanitize`.
function(sanitized_runner name sanitizers)
  runner(${name})
  # Asio has fences, which ThreadSanitizer warns that it cannot see.
  target_compile_options(${name} PRIVATE -fsanitize=${sanitizers} -O1 -Wno-tsan)
  target_link_options(${name} PRIVATE -fsanitize=${sanitizers})
  cmake_path(GET HDR_LIBRARY PARENT_PATH libraries)
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON INSTALL_RPATH "${libraries}")
endfunction()
sanitized_runner(runner-address address,undefined)
sanitized_runner(runner-thread thread)

add_library(rockslab_null MODULE rockslab/native/engines/null.cpp)
rockslab_target(rockslab_null)

add_subdirectory(rockslab/native/engines/rocksdb)
add_subdirectory(rockslab/native/extension)

find_program(GO go REQUIRED)
set(BADGER "${CMAKE_CURRENT_SOURCE_DIR}/rockslab/native/engines/badger")
set(BADGER_LIBRARY "${CMAKE_CURRENT_BINARY_DIR}/librockslab_badger.so")
file(GLOB BADGER_SOURCES CONFIGURE_DEPENDS "${BADGER}/*")
# Go's cache does not see a header outside the package, so its hash goes into the flags.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS rockslab/native/engine.h)
file(MD5 "${CMAKE_CURRENT_SOURCE_DIR}/rockslab/native/engine.h" HEADER_HASH)
add_custom_command(
  OUTPUT "${BADGER_LIBRARY}"
  COMMAND "${CMAKE_COMMAND}" -E env CGO_ENABLED=1 CC=gcc "CGO_CFLAGS=-O2 -DHEADER_${HEADER_HASH}"
          "${GO}" build -buildmode=c-shared -buildvcs=false -trimpath -o "${BADGER_LIBRARY}"
  WORKING_DIRECTORY "${BADGER}"
  DEPENDS ${BADGER_SOURCES} rockslab/native/engine.h
  VERBATIM)
add_custom_target(rockslab_badger ALL DEPENDS "${BADGER_LIBRARY}")

install(PROGRAMS "${BADGER_LIBRARY}" DESTINATION rockslab/_bin)
install(TARGETS rockslab-runner rockslab_null rockslab_rocksdb DESTINATION rockslab/_bin)
if(NOT SKBUILD_STATE STREQUAL editable)
  install(DIRECTORY notebooks experiments DESTINATION rockslab PATTERN ".*" EXCLUDE
          PATTERN __pycache__ EXCLUDE)
endif()
