earshot_module(pipeline USES core diarize extract SOURCES
  diarize.cpp preview.cpp report.cpp spatial_information.cpp)
target_link_libraries(earshot_pipeline PUBLIC earshot::diarize earshot::extract PRIVATE $<BUILD_INTERFACE:Boost::headers>)
