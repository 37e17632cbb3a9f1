earshot_module(train USES core nn speaker enhance extract eval SOURCES
  loop.cpp soap.cpp
  backend/bfloat16_linear.cpp backend/fused_operations.cpp backend/parameters.cpp backend/torch_backend.cpp
  data/augmentation.cpp data/codec.cpp data/conversations.cpp data/mix_mask.cpp data/mixtures.cpp
  data/noise_sources.cpp data/noisy_speech.cpp data/pitch_labels.cpp data/responses.cpp data/spectrogram.cpp
  data/synthetic_noise.cpp
  losses/estimates.cpp losses/losses.cpp losses/perceptual_loss.cpp
  tasks/activity_task.cpp tasks/calibration.cpp tasks/denoiser_task.cpp tasks/encoder_task.cpp
  tasks/extractor_task.cpp tasks/gaussian_mixture.cpp tasks/pitch_task.cpp tasks/refiner_task.cpp
  tasks/speaker_model_task.cpp tasks/verification.cpp tasks/whisper_trunk.cpp)
target_link_libraries(earshot_train
  PUBLIC earshot::eval
  PRIVATE earshot::nn earshot::speaker earshot::enhance earshot::extract earshot_libtorch PkgConfig::earshot_c_libraries)
