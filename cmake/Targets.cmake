# The compiler settings and the source folders that every Earshot target is built with.
function(earshot_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF EARSHOT_INSIDE ON)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
  # Eigen's inline functions depend on the vector flags. A namespace of our own stops the linker from
  # merging them with those of a caller who uses Eigen with other flags.
  # The kernels want whole cache lines in any build.
  target_compile_definitions(${target} PRIVATE Eigen=earshot_eigen EIGEN_DONT_PARALLELIZE EIGEN_MAX_ALIGN_BYTES=64)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
    -fno-math-errno -fno-trapping-math -fopenmp-simd
    # g++ 12 misfires on Eigen, on its own AVX-512 intrinsics and on std::string. clang-tidy still checks these.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized -Wno-restrict>
    # clang 19 warns of a deprecation inside libstdc++ 12, and of each loop that a sanitizer keeps scalar.
    $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations -Wno-pass-failed>
    $<$<BOOL:${EARSHOT_WERROR}>:-Werror>
    $<$<BOOL:${EARSHOT_NATIVE}>:-march=native>)
  if(EARSHOT_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${EARSHOT_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=${EARSHOT_SANITIZE})
  endif()
endfunction()

# Defines includes.checked, which fails if the folder NAME includes a header other than its own and those of some
# modules. ROOTS is a regular expression for what may stand before the name of such a module.
function(earshot_check_includes name roots)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.?pp ${PROJECT_SOURCE_DIR}/include/earshot/${name}/*.hpp)
  list(TRANSFORM ARGN PREPEND ${roots} OUTPUT_VARIABLE others)
  add_custom_command(OUTPUT includes.checked DEPENDS ${files} COMMENT "Checking the includes of ${name}" VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DALLOWED=(earshot/)?${name};${others}" "-DFILES=${files}" -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch includes.checked)
endfunction()

# earshot_module(NAME USES module... SOURCES source...) defines the library earshot::NAME. The build fails if it
# includes any other module.
function(earshot_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "SOURCES;USES")
  earshot_check_includes(${name} "(earshot/)?" ${module_USES})
  add_library(earshot_${name} STATIC ${module_SOURCES} includes.checked)
  earshot_configure(earshot_${name})
  set_target_properties(earshot_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(earshot_${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(earshot_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

  set(public earshot_${name})
  if(BUILD_SHARED_LIBS)
    # Users get libearshot.so. Earshot's own targets call what it hides, so they still get the module.
    set(public earshot_${name}_shared)
    add_library(${public} INTERFACE)
    target_compile_features(${public} INTERFACE cxx_std_20)
    target_link_libraries(${public} INTERFACE $<INSTALL_INTERFACE:earshot::c>
      $<BUILD_INTERFACE:$<IF:$<BOOL:$<TARGET_PROPERTY:EARSHOT_INSIDE>>,earshot_${name},earshot_c>>)
  endif()
  set_target_properties(${public} PROPERTIES EXPORT_NAME ${name})
  add_library(earshot::${name} ALIAS ${public})
endfunction()

# earshot_kernels(TARGET source...) compiles them into TARGET once for each instruction set of src/core/simd/kernels.hpp.
function(earshot_kernels target)
  # Its name, the bits of a register, whether it has a dot product of bytes, and its flags.
  set(variants "kBaseline 128 0")
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND variants "kAvx2 256 0 -mavx2 -mfma" "kAvxVnni 256 1 -mavx2 -mfma -mavxvnni"
      "kAvx512Vnni 512 1 -mavx512bw -mavx512vnni -mfma -mprefer-vector-width=512")
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    list(APPEND variants "kNeonDot 128 1 -march=armv8.2-a+dotprod")
  endif()
  foreach(flags ${variants})
    separate_arguments(flags)
    list(POP_FRONT flags isa bits byte_products)
    add_library(${target}_${isa} OBJECT ${ARGN})
    earshot_configure(${target}_${isa})
    set_target_properties(${target}_${isa} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target}_${isa} PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_compile_definitions(${target}_${isa} PRIVATE EARSHOT_ISA=${isa} EARSHOT_VECTOR_BITS=${bits}
      EARSHOT_BYTE_PRODUCTS=${byte_products})
    target_compile_options(${target}_${isa} PRIVATE ${flags} -ffp-contract=fast)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${isa}>)
  endforeach()
endfunction()

# earshot_program(NAME source...) defines an executable in bin/.
function(earshot_program name)
  add_executable(${name} ${ARGN})
  earshot_configure(${name})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
endfunction()

# Compiles FILE, which is in data/ unless its path is absolute, into TARGET, as `std::string_view earshot::embedded::NAME()`.
function(earshot_embed target name file)
  cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/data OUTPUT_VARIABLE path)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${source} @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${path})
  target_sources(${target} PRIVATE ${source})
endfunction()
