# A script: fails if one of FILES includes a header of a module that is not ALLOWED.
list(JOIN ALLOWED "|" allowed)
foreach(file ${FILES})
  file(STRINGS ${file} lines REGEX "^#include (\"|<earshot/)")
  list(FILTER lines EXCLUDE REGEX "^#include .(earshot/)?(${allowed})/")
  if(lines)
    message(FATAL_ERROR "${file} may include only ${allowed}, but has: ${lines}")
  endif()
endforeach()
