/* Exact binomial draws that give the same bits on every CPU and GPU.
 *
 * Only operations that IEEE 754 rounds correctly are used, so both compilers must have contraction
 * off. A draw reads the Philox blocks (node, 0), (node, 1), ... of its key. */
#ifndef KERNELS_BINOMIAL_H
#define KERNELS_BINOMIAL_H

#include "kernels/philox.h"

#define BINOMIAL_MAX_TRIALS ((uint64_t)1 << 53)

enum {
    BINOMIAL_COIN_TRIALS = 4,      /* up to here, each trial gets a word of one Philox block */
    BINOMIAL_INVERSION_MEAN = 16,  /* below this mean, inversion; rejection needs 10 or more */
    BINOMIAL_INVERSION_TERMS = 96, /* at such means, the mass further out is below 1e-40 */
    BINOMIAL_PRODUCT_TERMS = 15    /* this many factors of up to 2^53 stay finite */
};

/* log(a / b) for positive finite numbers, with full relative precision even when a is near b. */
SHARED_FUNCTION double log_ratio(double a, double b) {
    const double root_two = 1.4142135623730951;
    int doublings = 0;
    for (; a > root_two * b; doublings++) {
        b *= 2;
    }
    for (; b > root_two * a; doublings--) {
        a *= 2;
    }
    /* 2 atanh(s) by its series, for |s| < 0.172. */
    const double s = (a - b) / (a + b), z = s * s, z2 = z * z;
    const double even = 1. / 3 + z2 * (1. / 7 + z2 * (1. / 11 + z2 * (1. / 15 + z2 * (1. / 19))));
    const double odd = 1. / 5 + z2 * (1. / 9 + z2 * (1. / 13 + z2 * (1. / 17 + z2 * (1. / 21))));
    return doublings * 0.6931471805599453 + 2 * (s + s * z * (even + z * odd));
}

/* log k! - ((k + 1/2) log(k + 1) - (k + 1) + log(2 pi) / 2) */
SHARED_FUNCTION double stirling_remainder(double k) {
    double x = k + 1, shift = 0;
    while (x < 10) {
        shift += (x + 0.5) * log_ratio(x + 1, x) - 1;
        x += 1;
    }
    const double y = 1 / x, z = y * y;
    return shift +
           y * (1. / 12 - z * (1. / 360 - z * (1. / 1260 - z * (1. / 1680 - z * (1. / 1188)))));
}

/* Compares one 64-bit number per trial with p; its low word matters only when the high one ties. */
SHARED_INLINE uint64_t binomial_by_coins(uint32_t trials, double p, uint64_t key, uint64_t node) {
    const uint64_t threshold = (uint64_t)(p * 18446744073709551616.0);
    const uint32_t high = (uint32_t)(threshold >> 32);
    const philox_block block = philox(key, node, 0);
    uint32_t successes = 0, ties = 0;
    for (uint32_t trial = 0; trial < BINOMIAL_COIN_TRIALS; trial++) {
        successes += (uint32_t)(trial < trials) & (uint32_t)(block.word[trial] < high);
        ties += (uint32_t)(trial < trials) & (uint32_t)(block.word[trial] == high);
    }
    for (; ties > 0; ties--) {
        successes += (uint32_t)(philox(key, node, ties).word[0] < (uint32_t)threshold);
    }
    return successes;
}

/* (1 + x)^n - 1 by squaring. No term is negative, so a tiny x keeps its precision. */
SHARED_INLINE double compound_growth(double x, uint64_t n) {
    double growth = 0;
    for (; n > 0; n >>= 1) {
        growth += (n & 1) ? x + growth * x : 0;
        x *= 2 + x;
    }
    return growth;
}

/* Outcome k has the weight C(n, k) odds^k. Outcome 0 is laid out last, because the uniform number
 * is finest near zero, and rare successes need that. */
SHARED_FUNCTION uint64_t binomial_by_inversion(uint64_t trials, double p, uint64_t key,
                                               uint64_t node) {
    const double n = (double)trials, odds = p / (1 - p);
    const double nonzero_weight = compound_growth(odds, trials);
    for (uint64_t attempt = 0;; attempt++) {
        const double word = (double)philox_low_half(philox(key, node, attempt));
        double rest = (word + 0.5) / 18446744073709551616.0 * (1 + nonzero_weight);
        if (rest >= nonzero_weight) {
            return 0;
        }
        /* Both sides are scaled by k!, which saves a division per term. */
        double weight = n * odds;
        for (int k = 1; k <= BINOMIAL_INVERSION_TERMS && weight > 0; k++) {
            if (rest < weight) {
                return (uint64_t)k;
            }
            rest = (rest - weight) * (k + 1);
            weight *= (n - k) * odds;
        }
        /* Only rounding leads here. */
    }
}

/* Whether height <= P(k) / P(mode), for a positive height. */
SHARED_FUNCTION bool binomial_is_under_curve(double n, double p, double mode, double k,
                                             double height) {
    const double q = 1 - p, distance = k - mode;
    if (fabs(distance) <= BINOMIAL_PRODUCT_TERMS) {
        const double lower = distance < 0 ? k : mode;
        double up = 1, down = 1;
        for (int i = 0; i < (int)fabs(distance); i++) {
            up *= (n - lower - i) * p;
            down *= (lower + i + 1) * q;
        }
        return distance < 0 ? height * up <= down : height * down <= up;
    }
    /* Stirling's formula, arranged so that no term is much larger than the distance. Written with
     * log-factorials, it would lose every digit by n = 1e15. */
    const double curve = distance * log_ratio((n - mode + 1) * p, (mode + 1) * q) -
                         (k + 0.5) * log_ratio(k + 1, mode + 1) -
                         (n - k + 0.5) * log_ratio(n - k + 1, n - mode + 1) +
                         stirling_remainder(mode) + stirling_remainder(n - mode) -
                         stirling_remainder(k) - stirling_remainder(n - k);
    return log_ratio(height, 1) <= curve;
}

/* In (0, 1), and symmetric about 1/2. */
SHARED_INLINE double open_uniform(uint64_t word) {
    return ((double)(int64_t)(word >> 12) + 0.5) / 4503599627370496.0;
}

/* Hormann's transformed rejection with squeeze (BTRS, 1993), with its constants and letters. */
SHARED_FUNCTION uint64_t binomial_by_rejection(uint64_t trials, double p, uint64_t key,
                                               uint64_t node) {
    const double n = (double)trials, mean = n * p, deviation = sqrt(mean * (1 - p));
    const double b = 1.15 + 2.53 * deviation, a = -0.0873 + 0.0248 * b + 0.01 * p;
    const double squeeze = 0.92 - 4.2 / b, mode = floor(mean + p);
    /* Offsets are from the mode, since a sum near 2^52 has no fraction left to round down. */
    const double centre = mean - mode + 0.5;
    for (uint64_t attempt = 0;; attempt++) {
        const philox_block block = philox(key, node, attempt);
        const double u = open_uniform(philox_low_half(block)) - 0.5;
        const double v = open_uniform(philox_high_half(block));
        const double margin = 0.5 - fabs(u);
        const double offset = floor((2 * a / margin + b) * u + centre);
        if (offset < -mode || offset > n - mode) {
            continue;
        }
        const double k = mode + offset;
        if (margin >= 0.07 && v <= squeeze) {
            return (uint64_t)k;
        }
        const double height = v * (2.83 + 5.1 / b) * deviation / (a / (margin * margin) + b);
        if (binomial_is_under_curve(n, p, mode, k, height)) {
            return (uint64_t)k;
        }
    }
}

/* Veltkamp's splitting. */
SHARED_INLINE double round_to_36_bits(double x) {
    const double scaled = x * 131073.0;
    return scaled - (scaled - x);
}

/* How many of `trials` (at most BINOMIAL_MAX_TRIALS) go left, when the two sides have these
 * weights: not negative, with a positive finite sum. A side of weight zero gets none.
 *
 * The lighter side's probability is rounded first, so weights that differ in their last bits, as
 * they do between devices, almost always give the same draw. That holds at 1/2 too, where the
 * rounded probability, not the weights, says which side counts as lighter. */
SHARED_INLINE uint64_t binomial_split(uint64_t trials, double left, double right, uint64_t key,
                                      uint64_t node) {
    const double p = round_to_36_bits((left < right ? left : right) / (left + right));
    uint64_t lighter = 0;
    if (trials > 0 && p > 0) {
        if (trials <= BINOMIAL_COIN_TRIALS) {
            lighter = binomial_by_coins((uint32_t)trials, p, key, node);
        } else if ((double)trials * p < BINOMIAL_INVERSION_MEAN) {
            lighter = binomial_by_inversion(trials, p, key, node);
        } else {
            lighter = binomial_by_rejection(trials, p, key, node);
        }
    }
    return left < right || p == 0.5 ? lighter : trials - lighter;
}

#endif
