earshot_check_includes(bindings earshot/ ${EARSHOT_MODULES})

add_library(earshot_bindings STATIC common/borrowed_source.cpp common/tracks.cpp includes.checked)
earshot_configure(earshot_bindings)
set_target_properties(earshot_bindings PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(earshot_bindings PUBLIC earshot_pipeline earshot_enhance)

add_library(earshot_c_object OBJECT c/earshot.cpp)
earshot_configure(earshot_c_object)
set_target_properties(earshot_c_object PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(earshot_c_object PRIVATE EARSHOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(earshot_c_object PUBLIC earshot_bindings)

# libearshot.so: the C interface, and the whole of the C++ one.
add_library(earshot_c SHARED $<TARGET_OBJECTS:earshot_c_object>)
add_library(earshot::c ALIAS earshot_c)
earshot_configure(earshot_c)
set_target_properties(earshot_c PROPERTIES OUTPUT_NAME earshot EXPORT_NAME c INTERFACE_COMPILE_FEATURES ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib EXCLUDE_FROM_ALL $<NOT:$<BOOL:${EARSHOT_INSTALL}>>
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(earshot_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
list(TRANSFORM EARSHOT_MODULES PREPEND earshot_ OUTPUT_VARIABLE modules)
target_link_libraries(earshot_c PRIVATE -Wl,--whole-archive ${modules} -Wl,--no-whole-archive earshot_bindings)
earshot_public_symbols(public_symbols)
earshot_export_only(earshot_c earshot_* ${public_symbols})

function(earshot_add_plugin target folder)
  find_path(EARSHOT_LADSPA_DIR ladspa.h REQUIRED)
  add_library(${target} MODULE ${PROJECT_SOURCE_DIR}/src/bindings/ladspa/plugin.cpp)
  earshot_configure(${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME earshot PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_include_directories(${target} SYSTEM PRIVATE ${EARSHOT_LADSPA_DIR})
  target_link_libraries(${target} PRIVATE earshot_enhance)
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  earshot_export_only(${target} ladspa_descriptor)
endfunction()
if(EARSHOT_PLUGIN)
  earshot_add_plugin(earshot_plugin ${PROJECT_BINARY_DIR}/lib/ladspa)
endif()

if(EARSHOT_PYTHON)
  add_subdirectory(python)
endif()
