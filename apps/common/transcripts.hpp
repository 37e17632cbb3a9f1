#pragma once

#include "common/inputs.hpp"
#include "earshot/core/timeline.hpp"

namespace earshot::apps {

struct Job;

/// Gives each file the transcripts of its name among `given`, which are files and folders, or else a refusal.
/// One file serves a lone input of any name. Each output must still be relative to the output folder.
void pair_transcripts(std::vector<PlannedFile>& files, const std::vector<std::string>& given);

/// Reads the first of the job's transcripts that is no result of Earshot's, or else the last, if it has any.
void read_transcript(Job& job);

/// Gives the job's transcript its speakers, and warns if it does not fit the recording. `seconds` may be 0 if
/// that is unknown.
void label_transcript(Job& job, const Timeline& timeline, double seconds);

}  // namespace earshot::apps
