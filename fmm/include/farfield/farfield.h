/* The interface for C99 and, through iso_c_binding, Fortran. docs/c.md is its manual.
 *
 * Kernels, options and statistics go by name, so new ones change no declaration.
 * Positions are `x0, y0, z0, x1, ...`, and so are gradients. An array may lie on the host or on a GPU, and
 * may be null where its count is 0. No call keeps a pointer to an array or a string, or changes an input.
 * One thread uses a plan at a time; different plans may run at once. */
#ifndef FARFIELD_FARFIELD_H
#define FARFIELD_FARFIELD_H

#include <stdint.h>

#include "farfield/export.hpp"

#ifdef __cplusplus
extern "C" {
#endif

/** What each function that returns `int` returns. A plan works after any of them. */
enum {
  FARFIELD_OK = 0,
  FARFIELD_BAD_INPUT = 1,
  FARFIELD_OUT_OF_MEMORY = 2,
  FARFIELD_OUT_OF_RANGE = 3, /**< A result overflows its type, or is too small to hold the tolerance. */
  FARFIELD_INTERRUPTED = 4,  /**< The stop function asked for it. */
  FARFIELD_FAILURE = 5       /**< A CUDA call failed, or the tolerance cannot be reached. */
};

/** The type of an array's numbers. A complex one is a real part and then an imaginary one, as in C99. */
enum { FARFIELD_DOUBLE = 0, FARFIELD_FLOAT = 1, FARFIELD_COMPLEX_DOUBLE = 2, FARFIELD_COMPLEX_FLOAT = 3 };

/* NOLINTBEGIN(modernize-use-using): C has no `using`. */
typedef struct farfield_options farfield_options;
typedef struct farfield_plan farfield_plan;

/** The arrays of any sum. Those that it does not have are null. Sets lie end to end in each array. */
typedef struct farfield_arrays {
  int64_t source_count;
  int64_t target_count;
  int64_t sets;        /**< At least 1. */
  const void* sources; /**< Null keeps the plan's points. */
  const void* targets; /**< As for `farfield_sum`; null where `sources` is. */
  const void* charges;
  const void* dipoles; /**< Three for each source. A dipole `d` adds `d . grad_y G(x, y)`. */
  void* potential;
  void* gradient;    /**< Three for each target, if the option "gradient" is 1. */
  void* hessian;     /**< Nine for each target, if the option "hessian" is 1. */
  int point_type;    /**< Of the sources and targets: a real one. */
  int strength_type; /**< Of the charges and dipoles. */
  int field_type;    /**< Of the results: complex if the kernel or the strengths are. */
  /* A vector kernel has three times the numbers in `charges`, `potential` and `gradient`. The members
   * below are read for no other kernel. */
  const void* stresslets; /**< For "stokes" and "kelvin": three for each source, of the strengths' type. */
  const void* normals;    /**< Of the stresslets: three for each source, of the points' type, for all sets. */
  void* pressure;         /**< Of "stokes" and "kelvin": one for each target, or null. */
  void* curl;             /**< Of "maxwell": three for each target, or null. */
} farfield_arrays;
/* NOLINTEND(modernize-use-using) */

/** Why the calling thread's latest failed call failed; "" before any. Its next failure replaces the text. */
FARFIELD_API const char* farfield_error_message(void);

/** Such as "0.1.0". */
FARFIELD_API const char* farfield_version(void);

/** Assigns `text` to a Fortran string of `length` characters: cut, or padded with blanks, and with no NUL. */
FARFIELD_API void farfield_copy_text(const char* text, char* string, int length);

/* Options. Where a function takes them it copies them, and null stands for the defaults. Names and types are
 * checked when they are set, and values when a plan is made. */

/** Sets `*options` to the defaults, or to null on failure. */
FARFIELD_API int farfield_options_create(farfield_options** options);
/** Takes null too. */
FARFIELD_API void farfield_options_destroy(farfield_options* options);

/** "tolerance", "gradient" or "hessian" (0 or 1), "threads", "degree" or "leaf_size". The kernels "helmholtz"
 * and "maxwell" need "k" and take "k_imaginary"; "yukawa" needs "kappa"; "gravity" takes "softening" and "G";
 * "stokes" takes "viscosity"; "kelvin" needs "shear_modulus" and "poisson_ratio". */
FARFIELD_API int farfield_options_set_number(farfield_options* options, const char* name, double value);
/** "method" or "device". The kernel "gravity" takes "shape". */
FARFIELD_API int farfield_options_set_text(farfield_options* options, const char* name, const char* value);
/** `stop(context)` is polled on the calling thread during long calls, and ends them by returning other than
 * 0. `context` must outlive the plans made with it. A null `stop` removes the function. */
FARFIELD_API int farfield_options_set_stop(farfield_options* options, int (*stop)(void*), void* context);
/** A `cudaStream_t` for the plans made with these options to work in, which must outlive them; or null. */
FARFIELD_API int farfield_options_set_stream(farfield_options* options, void* stream);

/* One sum of real charges. `kernel` is "laplace", "yukawa" or "gravity"; or "stokes" or "kelvin", which have
 * three times the numbers in `charges` and the results. With null `targets` the sources are the targets, and
 * the two counts are equal. The gradient is computed where `gradient` is not null, and the Hessian is not,
 * whatever the options say. */

FARFIELD_API int farfield_sum(const char* kernel, const farfield_options* options, int64_t source_count,
                              const double* sources, const double* charges, int64_t target_count,
                              const double* targets, double* potential, double* gradient);
FARFIELD_API int farfield_sum_float(const char* kernel, const farfield_options* options, int64_t source_count,
                                    const float* sources, const float* charges, int64_t target_count,
                                    const float* targets, float* potential, float* gradient);

/* A plan keeps its tree and buffers, for many sets of charges or for moving points. */

/** Sets `*plan` to a plan without points, or to null on failure. `kernel` may also be "helmholtz" or
 * "maxwell". */
FARFIELD_API int farfield_plan_create(const char* kernel, const farfield_options* options,
                                      farfield_plan** plan);
/** Takes null too. */
FARFIELD_API void farfield_plan_destroy(farfield_plan* plan);

/** Copies the points and builds the tree. `targets` is as for `farfield_sum`. */
FARFIELD_API int farfield_set_points(farfield_plan* plan, int64_t source_count, const double* sources,
                                     int64_t target_count, const double* targets);
FARFIELD_API int farfield_set_points_float(farfield_plan* plan, int64_t source_count, const float* sources,
                                           int64_t target_count, const float* targets);

/** The counts give the arrays' lengths, and must be the plan's. `gradient` is null unless the option of that
 * name is 1. The points may have been set in either precision. */
FARFIELD_API int farfield_evaluate(farfield_plan* plan, int64_t source_count, const double* charges,
                                   int64_t target_count, double* potential, double* gradient);
FARFIELD_API int farfield_evaluate_float(farfield_plan* plan, int64_t source_count, const float* charges,
                                         int64_t target_count, float* potential, float* gradient);

/** Sets `*error` to the field's error in the measure of the tolerance, against a direct sum at `samples`
 * targets (256 is usual) and at some where the field stands out. */
FARFIELD_API int farfield_check(farfield_plan* plan, int64_t source_count, const double* charges,
                                int64_t target_count, const double* potential, const double* gradient,
                                int64_t samples, double* error);
FARFIELD_API int farfield_check_float(farfield_plan* plan, int64_t source_count, const float* charges,
                                      int64_t target_count, const float* potential, const float* gradient,
                                      int64_t samples, double* error);

/* Dipoles, stresslets, Hessians, pressures, complex numbers, several sets, and a step in one call. */

/** Evaluates. With `sources` it first sets the points, as `Plan::step` does. Without, the counts must be the
 * plan's. */
FARFIELD_API int farfield_evaluate_arrays(farfield_plan* plan, const farfield_arrays* arrays);

/** As `farfield_check`, for the worst output and set, on the plan's points. It changes no array. */
FARFIELD_API int farfield_check_arrays(farfield_plan* plan, const farfield_arrays* arrays, int64_t samples,
                                       double* error);

/* What the plan's latest calls did. */

/** "threads", "degree", "passes", "levels", "boxes", "leaves", "bytes", "pairs", "translation_flops",
 * "seconds", or the seconds of a phase that took place, such as "seconds.p2p". */
FARFIELD_API int farfield_stats_number(const farfield_plan* plan, const char* name, double* value);
/** "device", "instruction_set", "method" or "precision". `*value` lasts as long as the plan. */
FARFIELD_API int farfield_stats_text(farfield_plan* plan, const char* name, const char** value);

#ifdef __cplusplus
}
#endif

#endif
