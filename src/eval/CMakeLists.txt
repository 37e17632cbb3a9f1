earshot_module(eval USES core SOURCES
  acoustics.cpp assignment.cpp corpus.cpp diarization_error.cpp distortion.cpp intelligibility.cpp mixing.cpp
  room.cpp simulator.cpp)
target_link_libraries(earshot_eval PUBLIC earshot::core PRIVATE $<BUILD_INTERFACE:Boost::headers>)
