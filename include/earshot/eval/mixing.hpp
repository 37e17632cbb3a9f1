#pragma once

#include <span>

namespace earshot::eval {

/// The root of the mean square; 0 for no samples.
float rms(std::span<const float> samples);

float gain_from_db(double decibels);

/// Scales `samples` to the given RMS. Silence stays silent.
void set_rms(std::span<float> samples, float level);

/// Adds `gain` times `part` to the start of `mixture`, as far as both go.
void mix_into(std::span<float> mixture, std::span<const float> part, float gain = 1);

/// Adds `noise`, repeated as often as needed, `snr_db` below the level of `signal`.
void add_noise(std::span<float> signal, std::span<const float> noise, double snr_db);

}  // namespace earshot::eval
