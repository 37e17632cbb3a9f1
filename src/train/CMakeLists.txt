earshot_module(train USES core nn enhance extract eval SOURCES
  activity_task.cpp bfloat16_linear.cpp codec.cpp conversations.cpp denoiser_task.cpp encoder_task.cpp
  estimates.cpp extractor_task.cpp fused_operations.cpp gaussian_mixture.cpp loop.cpp losses.cpp mix_mask.cpp
  mixtures.cpp noisy_speech.cpp parameters.cpp perceptual_loss.cpp pitch_labels.cpp pitch_task.cpp refiner_task.cpp
  soap.cpp synthetic_noise.cpp torch_backend.cpp)
target_link_libraries(earshot_train
  PUBLIC earshot::eval
  PRIVATE earshot::nn earshot::enhance earshot::extract earshot_libtorch PkgConfig::earshot_c_libraries)
