earshot_module(train USES core nn speaker enhance extract eval SOURCES
  batch_pool.cpp loop.cpp soap.cpp
  backend/bfloat16_linear.cpp backend/cuda_operations.cpp backend/fused_operations.cpp backend/parameters.cpp
  backend/torch_backend.cpp
  data/augmentation.cpp data/codec.cpp data/conversations.cpp data/mix_mask.cpp data/mixtures.cpp
  data/noise_sources.cpp data/noisy_speech.cpp data/pitch_labels.cpp data/responses.cpp data/spectrogram.cpp
  data/synthetic_noise.cpp
  losses/estimates.cpp losses/losses.cpp losses/perceptual_loss.cpp losses/waveform_batch.cpp
  tasks/activity_task.cpp tasks/calibration.cpp tasks/denoiser_task.cpp tasks/encoder_task.cpp
  tasks/extractor_task.cpp tasks/gaussian_mixture.cpp tasks/pitch_task.cpp tasks/refiner_task.cpp
  tasks/speaker_model_task.cpp tasks/verification.cpp tasks/whisper_trunk.cpp)
target_link_libraries(earshot_train
  PUBLIC earshot::eval
  PRIVATE earshot::nn earshot::speaker earshot::enhance earshot::extract earshot_libtorch PkgConfig::earshot_c_libraries)

if(EARSHOT_LIBTORCH_CUDA)
  add_library(earshot_cuda_kernels STATIC backend/cuda_kernels.cu)
  target_compile_features(earshot_cuda_kernels PRIVATE cuda_std_17)
  target_include_directories(earshot_cuda_kernels PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(earshot_train PRIVATE earshot_cuda_kernels)
endif()
target_compile_definitions(earshot_train PUBLIC EARSHOT_HAS_CUDA=$<TARGET_EXISTS:earshot_cuda_kernels>)
