earshot_module(pipeline USES core speaker diarize extract SOURCES
  diarize.cpp spatial_information.cpp
  report/preview.cpp report/report.cpp)
target_link_libraries(earshot_pipeline PUBLIC earshot::diarize earshot::extract PRIVATE $<BUILD_INTERFACE:Boost::headers>)
