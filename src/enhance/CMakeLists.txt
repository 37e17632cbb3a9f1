earshot_module(enhance
  amplitude_estimator.cpp enhancer.cpp harmonic_phase.cpp noise_tracker.cpp pefac.cpp pitch_model.cpp
  pitch_tracker.cpp suppressor.cpp)
earshot_embed(earshot_enhance pitch_model pitch.safetensors)
target_link_libraries(earshot_enhance PUBLIC earshot::core PRIVATE earshot::nn Boost::headers)
