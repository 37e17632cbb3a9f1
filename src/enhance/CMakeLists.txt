earshot_module(enhance USES core nn SOURCES
  amplitude_estimator.cpp bands.cpp channel_link.cpp denoiser_features.cpp enhance.cpp enhancer.cpp
  harmonic_phase.cpp model.cpp neural_guide.cpp noise_tracker.cpp pefac.cpp pitch_model.cpp pitch_tracker.cpp
  sidechain.cpp stages.cpp suppressor.cpp)
earshot_embed(earshot_enhance denoiser denoiser.safetensors)
earshot_embed(earshot_enhance pitch_model pitch.safetensors)
target_link_libraries(earshot_enhance PUBLIC earshot::core PRIVATE earshot::nn $<BUILD_INTERFACE:Boost::headers>)
