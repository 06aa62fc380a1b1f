#pragma once

double kernel(double value, double by);
