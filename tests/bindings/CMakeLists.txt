earshot_test(c-tests FOLDERS c LIBRARIES earshot_c_object)
add_dependencies(c-tests earshot_c)

if(EARSHOT_PLUGIN)
  # A second plug-in tests the other FFT without a second build: its own object stands in for the library's.
  pkg_check_modules(kissfft REQUIRED IMPORTED_TARGET kissfft-float)
  earshot_add_plugin(earshot_plugin_kiss ${CMAKE_CURRENT_BINARY_DIR}/kiss)
  target_sources(earshot_plugin_kiss PRIVATE ${PROJECT_SOURCE_DIR}/src/core/dsp/fft_kiss.cpp)
  target_link_libraries(earshot_plugin_kiss PRIVATE PkgConfig::kissfft)

  earshot_test(plugin-tests FOLDERS ladspa LIBRARIES earshot::enhance ${CMAKE_DL_LIBS})
  target_include_directories(plugin-tests SYSTEM PRIVATE ${EARSHOT_LADSPA_DIR})
  target_compile_definitions(plugin-tests PRIVATE
    EARSHOT_PLUGIN="$<TARGET_FILE:earshot_plugin>" EARSHOT_PLUGIN_KISS="$<TARGET_FILE:earshot_plugin_kiss>")
  if(EARSHOT_SANITIZE)
    target_compile_definitions(plugin-tests PRIVATE EARSHOT_SANITIZED)
  endif()
  add_dependencies(plugin-tests earshot_plugin earshot_plugin_kiss)
endif()

# These need pytest and NumPy. A sanitized library loads into no other program.
if(EARSHOT_PYTHON AND EARSHOT_PLUGIN AND NOT EARSHOT_SANITIZE)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
  foreach(script ${scripts})
    cmake_path(GET script STEM name)
    add_test(NAME Bindings.${name} COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider ${script})
    set_tests_properties(Bindings.${name} PROPERTIES
      ENVIRONMENT "EARSHOT_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
  endforeach()

  add_library(binding-speed MODULE EXCLUDE_FROM_ALL speed.cpp)
  earshot_configure(binding-speed)
  target_include_directories(binding-speed SYSTEM PRIVATE ${EARSHOT_LADSPA_DIR})
  target_link_libraries(binding-speed PRIVATE earshot::pipeline earshot::enhance earshot::c)
  earshot_export_only(binding-speed cpu_seconds)
endif()
