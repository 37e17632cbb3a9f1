earshot_module(eval USES core SOURCES
  metrics/annotations.cpp metrics/assignment.cpp metrics/diarization_error.cpp metrics/distortion.cpp
  metrics/exclusions.cpp metrics/intelligibility.cpp
  simulation/acoustics.cpp simulation/corpus.cpp simulation/mixing.cpp simulation/recording.cpp simulation/room.cpp
  simulation/simulator.cpp)
target_link_libraries(earshot_eval PUBLIC earshot::core PRIVATE $<BUILD_INTERFACE:Boost::headers>)
