earshot_module(diarize USES core nn SOURCES
  array.cpp audibility.cpp beamformer.cpp bin_analyzer.cpp calibrate.cpp cmm.cpp diarizer.cpp dictionary.cpp
  dictionary_file.cpp directions.cpp features.cpp frames.cpp hermitian.cpp hum_finder.cpp leakage.cpp
  learn_dictionary.cpp live_channels.cpp observer.cpp online_diarizer.cpp options.cpp peaks.cpp place_finder.cpp
  roster.cpp scatter.cpp seat_finder.cpp sources.cpp turn_detector.cpp watson.cpp wiener_filter.cpp)
earshot_kernels(earshot_diarize mixture_kernel.cpp watson_kernel.cpp whitening_kernel.cpp)
earshot_embed(earshot_diarize arrays arrays.txt)
target_link_libraries(earshot_diarize PUBLIC earshot::core PRIVATE earshot::nn $<BUILD_INTERFACE:Boost::headers>)
