from keras_sscls.training.loop.history import History


def test_log_loss_breaks_a_tie_between_epochs():
    scores = [(0.8, 0.1), (0.9, 0.4), (0.9, 0.3), (0.9, 0.5)]
    rows = [
        {"epoch": i + 1, "dev_accuracy": a, "dev_log_loss": b} for i, (a, b) in enumerate(scores)
    ]
    assert History(rows).best_epoch == 3


def test_a_margin_keeps_a_later_epoch_that_is_nearly_as_good():
    scores = [0.8, 0.9, 0.85, 0.895, 0.88]
    rows = [{"epoch": i + 1, "dev_accuracy": a, "dev_log_loss": 1} for i, a in enumerate(scores)]
    assert [History(rows[:n], 0.01).best_epoch for n in range(1, 6)] == [1, 2, 2, 4, 4]
    assert History(rows, 0.01).has_stalled(patience=3)


def test_macro_f1_can_choose_the_epoch_and_end_the_training():
    scores = [(0.8, 0.7), (0.9, 0.5), (0.95, 0.6)]
    rows = [
        {"epoch": i + 1, "dev_accuracy": a, "dev_macro_f1": f, "dev_log_loss": 1}
        for i, (a, f) in enumerate(scores)
    ]
    by_accuracy, by_f1 = History(rows), History(rows, score="macro_f1")
    assert (by_accuracy.best_epoch, by_accuracy.has_stalled(2)) == (3, False)
    assert (by_f1.best_epoch, by_f1.has_stalled(2)) == (1, True)
