"""The SDLA paper's equations in NumPy, for one unpadded document."""

import itertools

import numpy as np
from scipy import special


def crf_paths(w, emissions):
    """Every path, and its log-probability."""
    steps, tags = emissions.shape
    paths = list(itertools.product(range(tags), repeat=steps))
    scores = np.array(
        [
            w["start"][path[0]]
            + sum(emissions[t, tag] for t, tag in enumerate(path))
            + sum(w["transitions"][a, b] for a, b in itertools.pairwise(path))
            + w["end"][path[-1]]
            for path in paths
        ]
    )
    return paths, scores - special.logsumexp(scores)


def crf_weights(crf):
    return {weight.name: np.array(weight, "float64") for weight in crf.weights}


def crf_marginals(w, emissions):
    marginals = np.zeros(emissions.shape)
    for path, log_p in zip(*crf_paths(w, emissions), strict=True):
        marginals[np.arange(len(path)), path] += np.exp(log_p)
    return marginals


def local_attention(w, h, form):
    """Equations 2 to 7."""
    n, d = h.shape
    upper = np.triu(np.ones((n, n)))  # L_N

    def scores(prefix):
        return (h @ w[f"{prefix}query/kernel"]) @ (h @ w[f"{prefix}key/kernel"]).T / np.sqrt(d)

    left = special.softmax(np.where(upper.T, scores("left_"), -np.inf), axis=1)
    right = special.softmax(np.where(upper, scores("right_"), -np.inf), axis=1)
    window = (left @ upper) * (right @ upper.T)
    a = scores("") * window if form == "product" else scores("") + np.log(window)
    attention = special.softmax(a, axis=1)
    return {
        "left_boundary": left,
        "right_boundary": right,
        "window": window,
        "scores": a,
        "attention": attention,
        "attended": attention @ h @ w.get("value/kernel", np.eye(d)),
    }


def same_segment(labels):
    """Equation 9."""
    places = range(len(labels))
    return np.array(
        [[len(set(labels[min(i, j) : max(i, j) + 1])) == 1 for j in places] for i in places]
    )


def attention_losses(a, labels):
    """Equation 8, for each pair."""
    return -special.log_expit(np.where(same_segment(labels), a, -a)).ravel()


def span_logits(w, h):
    """Equation 10 and its classifier, for each span."""
    parts = ("first", "last", "pool", "width")
    classifier = np.concatenate([w[f"from_{part}/kernel"] for part in parts])
    widths = w["widths/embeddings"]
    logits = {}
    for i, j in itertools.combinations(range(len(h)), 2):
        pool = special.softmax(h[i : j + 1] @ w["score/kernel"][:, 0]) @ h[i : j + 1]
        span = np.concatenate([h[i], h[j], pool, widths[min(j - i, len(widths) - 1)]])
        logits[i, j] = span @ classifier + w["from_width/bias"]
    return logits


def span_losses(logits, labels):
    """Equations 11 and 12, for each span."""
    whole, start = {}, 0
    for label, run in itertools.groupby(labels):
        size = len(list(run))
        whole[start, start + size - 1] = label
        start += size
    return [-special.log_softmax(values)[whole.get(span, -1)] for span, values in logits.items()]


def lstm(kernel, recurrent, bias, x):
    h = c = np.zeros(len(recurrent))
    outputs = []
    for step in x:
        i, f, g, o = np.split(step @ kernel + h @ recurrent + bias, 4)
        c = special.expit(f) * c + special.expit(i) * np.tanh(g)
        h = special.expit(o) * np.tanh(c)
        outputs.append(h)
    return np.array(outputs)


def bilstm(layer, x):
    forward = lstm(*layer.forward_layer.get_weights(), x)
    backward = lstm(*layer.backward_layer.get_weights(), x[::-1])[::-1]
    return np.concatenate([forward, backward], axis=1)
