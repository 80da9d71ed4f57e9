"""The DARLM paper's equations in NumPy, for one unpadded sentence."""

import numpy as np
from scipy import special, stats


def weights_of(layer):
    """A layer's weights by their last two names, such as `gates/kernel`."""
    return {"/".join(w.path.split("/")[-2:]): np.array(w, "float64") for w in layer.weights}


def randomize(layer, seed=0):
    """Move every weight off its start, where zero biases and unit scales hide faults."""
    rng = np.random.default_rng(seed)
    for weight in layer.weights:
        values = rng.normal(0, 0.5, weight.shape)
        weight.assign(np.abs(values) + 0.5 if "variance" in weight.path else values)


def convolutions(w, x, windows):
    """Equation 2 before its ReLU: slot i reads tokens i - floor((n-1)/2) to i + ceil((n-1)/2)."""
    parts = []
    for index, n in enumerate(windows):
        kernel = w[f"convolution_{index}/kernel"]
        slots = np.zeros((len(x), kernel.shape[-1])) + w.get(f"convolution_{index}/bias", 0)
        for i in range(len(x)):
            for tap in range(n):
                if 0 <= (j := i - (n - 1) // 2 + tap) < len(x):
                    slots[i] += x[j] @ kernel[tap]
        parts.append(slots)
    return np.concatenate(parts, axis=1)


def memory(w, x, windows, moments=None):
    slots = convolutions(w, x, windows)
    if "normalization/gamma" in w:
        stored = w["normalization/moving_mean"], w["normalization/moving_variance"]
        mean, variance = moments or stored
        slots = (slots - mean) / np.sqrt(variance + 1e-5)
        slots = slots * w["normalization/gamma"] + w["normalization/beta"]
    return np.maximum(slots, 0)


def first_state(w, m):
    """Equation 9."""
    zeros = np.zeros(len(w["score/kernel"]))
    s = np.tanh(m.mean(axis=0) @ w["first_context/kernel"] + w["first_context/bias"])
    return s, zeros, zeros


def hop(w, m, state):
    """Equations 4 to 7. Gives the attention and the next state."""
    s, h, c = state
    units = len(h)
    w_h = w.get("from_hidden/kernel", np.ones((units, units)))  # absent where h is 0
    recurrent = w.get("recurrent_gates/kernel", np.ones((units, 4 * units)))
    z = np.tanh(s @ w["from_context/kernel"] + h @ w_h + m @ w["from_memory/kernel"])
    alpha = special.softmax((z @ w["score/kernel"])[:, 0])
    s = alpha @ m
    i, f, g, o = np.split(s @ w["gates/kernel"] + h @ recurrent + w["gates/bias"], 4)
    c = special.expit(f) * c + special.expit(i) * np.tanh(g)
    return alpha, (s, special.expit(o) * np.tanh(c), c)


def label_probabilities(layer, h):
    """Equation 8."""
    kernel, bias = layer.get_weights()
    return special.softmax(h @ kernel + bias)


def discriminator(w, h1, h2):
    """Equation 13."""
    hidden = np.tanh(np.concatenate([h1, h2]) @ w["hidden/kernel"] + w["hidden/bias"])
    return special.softmax(hidden @ w["choice/kernel"] + w["choice/bias"])


def darlm_terms(big_p1, big_p2, big_pd, label, a, b, entropy_weight):
    """Equations 10 to 17, term by term."""
    p1, p2 = big_p1[label], big_p2[label]
    return {
        "loss_c1": -np.log(p1),
        "loss_c2": -stats.beta.pdf(p1, a, b) * np.log(p2),
        "loss_discriminator": -(p1 * np.log(big_pd[0]) + p2 * np.log(big_pd[1])) / (p1 + p2),
        "loss_entropy": -entropy_weight * stats.entropy(big_p1),
    }
