# rockslab.rocksdb._native. It takes its options and events by the engine's own code.
find_package(Python COMPONENTS Interpreter Development.Module REQUIRED)
find_package(nanobind CONFIG REQUIRED)

file(GLOB SOURCES CONFIGURE_DEPENDS *.cpp)
list(APPEND SOURCES ../engines/rocksdb/events.cpp ../engines/rocksdb/options.cpp)

function(extension name)
  nanobind_add_module(${name} NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS NB_DOMAIN rockslab ${SOURCES})
  rockslab_target(${name})
  target_compile_definitions(${name} PRIVATE NDEBUG)
  target_include_directories(${name} SYSTEM PRIVATE "${ROCKSDB_INCLUDE}")
  rockslab_link(${name} ${ROCKSDB_LIBRARIES})
endfunction()

extension(_native)
install(TARGETS _native DESTINATION rockslab/rocksdb)

# For the tests, which build it when they need it.
extension(sanitized)
target_compile_options(sanitized PRIVATE -fsanitize=address -O0)
target_link_options(sanitized PRIVATE -fsanitize=address)
set_target_properties(sanitized PROPERTIES EXCLUDE_FROM_ALL ON)
