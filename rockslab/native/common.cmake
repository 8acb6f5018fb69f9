# What the runner and every C++ engine have in common.

find_path(JSON_INCLUDE nlohmann/json.hpp REQUIRED)

# Links libraries so that they are found again without any activation: in the package, which
# carries its own copies, or where they lie, for an engine that is built alone.
function(rockslab_link name)
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_property(TARGET ${name} PROPERTY BUILD_WITH_INSTALL_RPATH ON)
  foreach(library ${ARGN})
    cmake_path(GET library PARENT_PATH folder)
    if(SKBUILD)
      set(folder "$ORIGIN/../_bin")
    endif()
    set_property(TARGET ${name} APPEND PROPERTY INSTALL_RPATH "${folder}")
  endforeach()
endfunction()

function(rockslab_target name)
  set_target_properties(${name} PROPERTIES
    CXX_STANDARD 20
    CXX_SCAN_FOR_MODULES OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    # One translation unit: the JSON header is parsed once, and the timed loop inlines whole.
    UNITY_BUILD ON
    UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -O2)
  # Searched last, so that this folder's other headers never hide those of the chosen RocksDB.
  target_compile_options(${name} PRIVATE "SHELL:-idirafter \"${JSON_INCLUDE}\"")
  target_include_directories(${name} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  # RUNPATH is not inherited, so an engine built elsewhere keeps its own system's libraries.
  target_link_options(${name} PRIVATE LINKER:--enable-new-dtags)
endfunction()
