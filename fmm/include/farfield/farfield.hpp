// The whole public interface.
#pragma once

#include "farfield/devices.hpp"
#include "farfield/particles.hpp"
#include "farfield/plan.hpp"
#include "farfield/results.hpp"
