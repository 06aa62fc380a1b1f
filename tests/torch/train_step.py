"""One training step, with nothing of runsheet in it. The backward pass has a thread of its own, as
it does on a GPU, and each Redis call takes a known least time."""

import threading
import time

import redis
import torch
from redis.retry import Retry


def delayed(call, seconds):
    return lambda *arguments: (time.sleep(seconds), call(*arguments))[1]


def loss(x):
    return (x.sin() * x).sum()


Retry.call_with_retry = lambda self, do, *others, **named: do()  # Its pauses take seconds.
redis.Redis.get = delayed(redis.Redis.get, 0.05)
redis.Redis.set = delayed(redis.Redis.set, 0.2)
threading.Thread(target=torch.compile(loss)(torch.ones(8, requires_grad=True)).backward).start()
