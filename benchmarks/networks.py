"""`explain` on a small convolutional network of digits, beside plain PCA of its gradients."""

from time import process_time

import numpy as np
import torch
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from torch import nn

import explorer

SEEDS = range(3)  # each has its own split, network and run
LINKS = {
    "PCA, logistic": lambda: LogisticRegression(max_iter=1000),
    "PCA, MLP": lambda: MLPClassifier([64], learning_rate_init=0.01, random_state=0),
}


def trained(images, digits, seed):
    torch.manual_seed(seed)
    network = nn.Sequential(
        *(nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.Conv2d(8, 16, 3, padding=1), nn.ReLU()),
        *(nn.MaxPool2d(2), nn.Flatten(), nn.Dropout(0.2), nn.Linear(256, 32), nn.ReLU()),
        nn.Linear(32, 10),
    )
    optimiser = torch.optim.Adam(network.parameters(), 0.005)
    images, digits = torch.tensor(images), torch.tensor(digits)
    for batch in torch.randint(len(images), (500, 64)):
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(images[batch]), digits[batch]).backward()
        optimiser.step()
    return network.eval()


def labels(network, images):
    return network(torch.tensor(images)).argmax(dim=1).numpy()


def gradient_pca(network, images, k, link):
    """A classifier on the top k principal axes of the gradients of the centred logits."""
    inputs = torch.tensor(images, requires_grad=True)
    logits = network(inputs)
    totals = (logits - logits.mean(dim=1, keepdim=True)).sum(dim=0)
    gradients = [torch.autograd.grad(total, inputs, retain_graph=True)[0] for total in totals]
    flat = torch.cat(gradients).flatten(1).numpy()
    axes = np.linalg.eigh(flat.T @ flat)[1][:, -k:]
    link.fit(images.reshape(len(images), -1) @ axes, logits.argmax(dim=1).numpy())
    return lambda rows: link.predict(rows.reshape(len(rows), -1) @ axes)


def trial(network, seen, unseen, k, seed):
    """The agreement and the seconds of each method."""
    for name in ("Ours", *LINKS):
        start = process_time()
        if name in LINKS:
            predict = gradient_pca(network, seen, k, LINKS[name]())
        else:
            predict = explorer.explain(network, seen, k=k, rng=seed, progress=False).predict
        seconds = process_time() - start
        yield np.mean(predict(unseen) == labels(network, unseen)), seconds


def rows():
    torch.set_num_threads(1)
    digits, trials = load_digits(), {k: [] for k in (3, 5, 9)}
    images = (digits.images[:, None] / 16).astype(np.float32)
    for seed in SEEDS:
        seen, unseen, truth, _ = train_test_split(
            images, digits.target, test_size=0.3, random_state=seed
        )
        network = trained(seen, truth, seed)
        for k in trials:
            trials[k].append([*trial(network, seen, unseen, k, seed)])
    for k, figures in trials.items():
        cells = [f"{score:.3f} in {seconds:.2g} s" for score, seconds in np.mean(figures, axis=0)]
        yield {"k": k} | dict(zip(("Ours", *LINKS), cells, strict=True))
