/* Earshot's interface for C99, and for any language that can call C. Link with -learshot. */

#ifndef EARSHOT_EARSHOT_H_
#define EARSHOT_EARSHOT_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A call that fails sets any handle that it was to make to NULL. Each `destroy` takes NULL too. */
typedef enum earshot_status {
  EARSHOT_OK = 0,
  EARSHOT_INVALID = 1, /* An argument, a sample or a file was refused. */
  EARSHOT_CANCELLED = 2,
  EARSHOT_NO_MEMORY = 3,
  EARSHOT_INTERNAL = 4
} earshot_status;

/* The cause of this thread's last failure. It is valid until the next one. */
const char* earshot_last_error(void);
const char* earshot_version(void);

/* Audio */

typedef struct earshot_audio {
  const float* samples; /* Interleaved, with full scale at 1. */
  size_t frames;        /* A frame is one sample of each channel. */
  int rate_hz;          /* From 8000 to 192000. */
  int channels;         /* From 1 to 64. */
} earshot_audio;

earshot_status earshot_read(const char* path, earshot_audio** audio);
/* Only for the result of `earshot_read`. */
void earshot_audio_destroy(earshot_audio* audio);
/* The extension picks the format. */
earshot_status earshot_write(const char* path, const earshot_audio* audio);

/* Options. NULL stands for the defaults. A call ignores those that do not concern it, and checks the rest. */

typedef struct earshot_options earshot_options;

typedef enum earshot_option {
  EARSHOT_THREADS = 0,            /* 1 by default. No result depends on it. */
  EARSHOT_MAX_ATTENUATION_DB = 1, /* The strength of noise removal, from 0 to 60; 45 by default. */
  EARSHOT_SPEAKERS = 2,           /* How many people there are. By default they are counted. */
  EARSHOT_MIN_SPEAKERS = 3,
  EARSHOT_MAX_SPEAKERS = 4,
  EARSHOT_FAST = 5,    /* 1 gives up some accuracy for speed, in all but noise removal. */
  EARSHOT_DEREVERB = 6 /* 1 has noise removal take the room's late reverberation out too. */
} earshot_option;

/* Is told the share of a call that is done, on the caller's thread. It returns 0 to go on, or else cancels.
 */
typedef int (*earshot_progress)(double share, void* context);

earshot_status earshot_options_create(earshot_options** options);
void earshot_options_destroy(earshot_options* options);
/* `option` is an `earshot_option`. */
earshot_status earshot_options_set(earshot_options* options, int option, double value);
/* A microphone array: a preset such as "ami", or a file with "x y z" in metres for each channel. */
earshot_status earshot_options_set_array(earshot_options* options, const char* array);
earshot_status earshot_options_set_progress(earshot_options* options, earshot_progress progress,
                                            void* context);

/* Noise removal. A stream belongs to one thread at a time. Once it is made, no call on it that succeeds
 * allocates, locks or does I/O. */

typedef struct earshot_stream earshot_stream;

earshot_status earshot_stream_create(int rate_hz, int channels, const earshot_options* options,
                                     earshot_stream** stream);
void earshot_stream_destroy(earshot_stream* stream);
/* Takes any number of frames and gives as many, `earshot_stream_latency` frames late. `output` may be
 * `input`. */
earshot_status earshot_stream_process(earshot_stream* stream, const float* input, float* output,
                                      size_t frames);
earshot_status earshot_stream_set_max_attenuation(earshot_stream* stream, float decibels);
/* Forgets the audio so far, as after a seek. */
earshot_status earshot_stream_reset(earshot_stream* stream);
int earshot_stream_latency(const earshot_stream* stream);
/* That someone spoke in the last 32 ms of input. */
float earshot_stream_speech_probability(const earshot_stream* stream);

/* `output` has room for all samples of `noisy`, and is other memory. The result is aligned with it. */
earshot_status earshot_enhance(const earshot_audio* noisy, const earshot_options* options, float* output);

/* Who spoke when */

typedef struct earshot_timeline earshot_timeline;

typedef struct earshot_turn {
  double start_s;
  double end_s;
  int speaker; /* From 0, in the order of the speakers' first turns. */
} earshot_turn;

earshot_status earshot_diarize(const earshot_audio* audio, const earshot_options* options,
                               earshot_timeline** timeline);
/* Diarizes, and keeps a track for each speaker. */
earshot_status earshot_separate(const earshot_audio* audio, const earshot_options* options,
                                earshot_timeline** timeline);
/* The turns of "speaker" 0 are all speech, and those of 1, which follow them, are where two or more talk. */
earshot_status earshot_detect_speech(const earshot_audio* audio, const earshot_options* options,
                                     earshot_timeline** timeline);
void earshot_timeline_destroy(earshot_timeline* timeline);
/* Writes .rttm, .json, .srt, .vtt, .csv, .txt (Audacity) or .TextGrid. `transcript` is NULL, or the path of
 * subtitles or of Whisper's JSON, whose words are then written with their speakers. */
earshot_status earshot_timeline_write(const earshot_timeline* timeline, const char* transcript,
                                      const char* path);

/* What these return lives as long as the timeline. */
const earshot_turn* earshot_timeline_turns(const earshot_timeline* timeline, size_t* count);
int earshot_timeline_speakers(const earshot_timeline* timeline);
/* In degrees, counter-clockwise from +x; NaN without an array. */
double earshot_timeline_azimuth(const earshot_timeline* timeline, int speaker);
/* One channel, as long as the recording; NULL unless the timeline is from `earshot_separate`. */
const earshot_audio* earshot_timeline_track(const earshot_timeline* timeline, int speaker);

/* Voices. Threads may share a voice or an embedding. */

typedef struct earshot_voice earshot_voice;
typedef struct earshot_embedding earshot_embedding;

/* From 0.5 s to 10 minutes of one person. */
earshot_status earshot_voice_create(const earshot_audio* enrolment, earshot_voice** voice);
void earshot_voice_destroy(earshot_voice* voice);

typedef struct earshot_presence {
  double probability; /* That the voice most like theirs in the recording is theirs. */
  double seconds;     /* For how long they talk. If that is 0, the result is silence. */
} earshot_presence;

/* Gives that voice alone. `output` has room for one channel of `mixture`, and is other memory. `presence` may
 * be NULL. */
earshot_status earshot_extract(const earshot_audio* mixture, const earshot_voice* voice,
                               const earshot_options* options, float* output, earshot_presence* presence);

earshot_status earshot_embed(const earshot_audio* audio, const earshot_options* options,
                             earshot_embedding** embedding);
void earshot_embedding_destroy(earshot_embedding* embedding);
/* A vector of unit length, which lives as long as the embedding. */
const float* earshot_embedding_values(const earshot_embedding* embedding, size_t* count);
/* The probability that both are of one person. */
earshot_status earshot_same_speaker(const earshot_embedding* first, const earshot_embedding* second,
                                    double* probability);

#ifdef __cplusplus
}
#endif

#endif /* EARSHOT_EARSHOT_H_ */
