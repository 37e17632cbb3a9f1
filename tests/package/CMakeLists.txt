# A user's project. It builds each C++ example of the manual, against an installed Earshot or a fetched one.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(EARSHOT_GIT)
  include(FetchContent)
  FetchContent_Declare(earshot GIT_REPOSITORY ${EARSHOT_GIT} GIT_TAG ${EARSHOT_TAG})
  FetchContent_MakeAvailable(earshot)
else()
  find_package(earshot 0.1 REQUIRED)
endif()

file(GLOB examples example*.cpp)
foreach(example ${examples})
  get_filename_component(name ${example} NAME_WE)
  add_executable(${name} ${example})
  target_link_libraries(${name} PRIVATE earshot::enhance earshot::pipeline earshot::eval)
endforeach()
