find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
set(PYBIND11_NOPYTHON ON) # its headers are all that is needed
find_package(pybind11 2.10 REQUIRED CONFIG)

set(package ${PROJECT_BINARY_DIR}/python/earshot)
Python_add_library(earshot_python MODULE WITH_SOABI interpreter.cpp module.cpp stream.cpp)
earshot_configure(earshot_python)
set_target_properties(earshot_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} CXX_VISIBILITY_PRESET hidden)
target_compile_definitions(earshot_python PRIVATE EARSHOT_VERSION="${PROJECT_VERSION}")
target_compile_options(earshot_python PRIVATE -O2)
target_link_libraries(earshot_python PRIVATE earshot_bindings pybind11::headers)
earshot_export_only(earshot_python PyInit__native)

if(SKBUILD)
  install(TARGETS earshot_python DESTINATION earshot)
else()
  # So that PYTHONPATH=build/python finds the whole package.
  file(MAKE_DIRECTORY ${package})
  file(GLOB sources CONFIGURE_DEPENDS earshot/*.py earshot/*.pyi earshot/py.typed)
  foreach(source ${sources})
    cmake_path(GET source FILENAME name)
    file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
