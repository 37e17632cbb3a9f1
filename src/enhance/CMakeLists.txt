earshot_module(enhance USES core nn SOURCES
  amplitude_estimator.cpp bands.cpp channel_link.cpp denoiser_features.cpp denoiser_shape.cpp enhance.cpp
  enhancer.cpp network_frame.cpp harmonic_phase.cpp look_ahead.cpp model.cpp neural_estimator.cpp noise_tracker.cpp
  pefac.cpp phase_features.cpp pitch_model.cpp pitch_tracker.cpp sidechain.cpp stages.cpp suppressor.cpp wpe.cpp)
earshot_embed(earshot_enhance denoiser denoiser.safetensors)
earshot_embed(earshot_enhance pitch_model pitch.safetensors)
target_link_libraries(earshot_enhance PUBLIC earshot::core PRIVATE earshot::nn $<BUILD_INTERFACE:Boost::headers>)
