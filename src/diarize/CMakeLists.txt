earshot_module(diarize
  array.cpp cmm.cpp dictionary.cpp diarizer.cpp directions.cpp features.cpp online_diarizer.cpp
  options.cpp peaks.cpp roster.cpp seat_finder.cpp turn_detector.cpp)
target_link_libraries(earshot_diarize PUBLIC earshot::core PRIVATE Boost::headers)
