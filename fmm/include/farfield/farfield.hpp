// The whole public interface.
#pragma once

#include "farfield/bem.hpp"
#include "farfield/device_array.hpp"
#include "farfield/devices.hpp"
#include "farfield/mesh.hpp"
#include "farfield/nbody.hpp"
#include "farfield/output_file.hpp"
#include "farfield/particles.hpp"
#include "farfield/plan.hpp"
#include "farfield/results.hpp"
