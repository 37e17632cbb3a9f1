earshot_module(diarize USES core nn SOURCES
  diarizer.cpp hermitian.cpp online_diarizer.cpp options.cpp
  beamform/speaker_activity.cpp beamform/beamformer.cpp beamform/wiener_filter.cpp
  cmm/cmm.cpp cmm/peaks.cpp cmm/turn_tracker.cpp cmm/seat_finder.cpp cmm/sources.cpp cmm/turn_detector.cpp
  dictionary/array.cpp dictionary/calibrate.cpp dictionary/dictionary.cpp dictionary/dictionary_file.cpp
  dictionary/directions.cpp dictionary/geometry_fit.cpp dictionary/learn_dictionary.cpp
  dictionary/place_finder.cpp dictionary/scatter.cpp dictionary/watson.cpp
  features/bin_analyzer.cpp features/covariances.cpp features/features.cpp features/frames.cpp
  features/live_channels.cpp features/observation_model.cpp
  noise/lookahead_whitener.cpp noise/noise_tracker.cpp noise/noise_whitener.cpp)
earshot_kernels(earshot_diarize cmm/mixture_kernel.cpp dictionary/watson_kernel.cpp features/whitening_kernel.cpp
  noise/noise_kernel.cpp)
earshot_embed(earshot_diarize arrays arrays.txt)
target_link_libraries(earshot_diarize PUBLIC earshot::core PRIVATE earshot::nn $<BUILD_INTERFACE:Boost::headers>)
