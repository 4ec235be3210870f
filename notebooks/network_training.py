# %% [markdown]
# # Does a network's training loss go to zero at a fixed learning rate?
#
# Nacson, Srebro and Soudry open with a ResNet-18 on CIFAR-10 (their Figure 1 and Table 1). Look for its three
# effects: the training loss and error keep falling, the validation loss turns upwards, and the validation error
# does not follow it. Their explanation is in the lower panels: once the last hidden layer is linearly separable,
# the last layer lowers the loss by growing, which changes no prediction but makes each mistake cost more.

# %% tags=["parameters"]
run_path = None  # an output folder; by default, figures
name = "network_training"
style = None
save_to = None  # a folder for the figure's files

# %%
import numpy as np

from sgdrepro import load_results
from sgdrepro.network.paper import TABLE1, TABLE1_EPOCHS, departures, depth
from sgdrepro.publish.figure import Sheet, say, table
from sgdrepro.sampling import log_checkpoints

result = load_results(run_path)[name]
settings, conditions, curves = result["settings"], result["conditions"], result["curves"]
last, differences = settings["epochs"], departures(result)

network = f"ResNet-{depth(settings)}" if settings["cifar10"] else "a fully connected network"
subject = f"{network} on {conditions['origin']['description']}"
if differences:
    say(f"**This run is a stand-in, and no evidence on the paper's figure.** It uses {'; '.join(differences)}.")

# %%
tabled = [epoch for epoch in TABLE1_EPOCHS if epoch <= last]
drawn = np.union1d(log_checkpoints(last, per_decade=60), tabled).astype(int)
sheet = Sheet(name, style, panels=4, columns=2, width=1.2)
sheet.figure.suptitle(("Stand-in: " if differences else "") + subject, x=0.005, ha="left")
loss = sheet.panel("loss", "Loss", "epoch", "mean cross-entropy")
error = sheet.panel("error", "Classification error", "epoch", "share misclassified", "log-linear")
rise = sheet.panel("validation_loss", "Validation loss, on a linear scale", "epoch", "mean cross-entropy", "log-linear")
norm = sheet.panel("norm", "Norm of the last layer", "epoch", "Frobenius norm", "log-linear")


def draw(panel, curve, rows, **options):
    band = panel.spread if len(rows) > 1 else panel.line
    band(curve, drawn, rows[:, drawn - 1] if len(rows) > 1 else rows[0, drawn - 1], **options)


for panel in (loss, error):
    for split in ("train", "validation"):
        draw(panel, split, curves[f"{split}_{panel.name}"], label=split)
        if sheet.style["overlay"] and not differences:
            theirs = TABLE1[f"{split}_{panel.name}"]
            panel.line(f"published:{split}", TABLE1_EPOCHS, theirs, like=split, alpha=0.28, linewidth=4)
draw(rise, "validation", curves["validation_loss"])
if np.isfinite(curves["validation_loss"]).all():
    # The first epochs' losses would flatten the later rise.
    shown = curves["validation_loss"][:, drawn - 1]
    turn = shown.mean(axis=0).argmin()
    if turn < len(drawn) - 1:
        low, high = shown.min(), shown[:, turn:].max()
        rise.axes.set_ylim(low - 0.1 * (high - low), high + 0.5 * (high - low))
draw(norm, "last_layer", curves["norm"])
if None not in result["separable_at"]:
    epoch = max(result["separable_at"])
    span = np.nanmin(curves["norm"]), np.nanmax(curves["norm"])
    norm.guide("separable", max(epoch, 1), span, linestyle=":", label="last hidden layer first separable")
if diverged := [epoch for epoch in result["diverged_at"] if epoch]:
    for panel in (loss, error, rise, norm):
        panel.note(f"diverged in epoch {min(diverged):,}")
        panel.axes.set_xlim(1, max(last, 2))
    if min(diverged) == 1:
        loss.axes.set_ylim(0.1, 10)  # an empty logarithmic axis has no range of its own
error.axes.set_ylim(bottom=-0.02 * error.axes.get_ylim()[1])
sheet.legend()
sheet.finish(
    ("A stand-in for Figure 1: " if differences else "Figure 1: ")
    + f"{subject}, with widths {'/'.join(map(str, settings['widths']))}, {conditions['train_size']:,} training and "
    f"{conditions['validation_size']:,} validation examples, batches of {settings['batch_size']}, the constant rate "
    f"{settings['rate']:g} and momentum {settings['momentum']:g}. Training values are means over each epoch's "
    "minibatches."
    + f" Lines are means of {settings['replications']} replications and bands their range."
    * (settings["replications"] > 1),
    save_to,
)

# %% [markdown]
# ## Beside Table 1
#
# Only the paper's own experiment should match these numbers. Of a stand-in, compare the directions. The table ends
# at a validation error of 8.9%, where the caption of the same run says 8.3%.

# %%
epochs = sorted({*TABLE1_EPOCHS, last})
rows = []
for row, theirs in TABLE1.items():
    ours = {epoch: curves[row][:, epoch - 1].mean() for epoch in epochs if epoch <= last}
    for whose, values in (("paper", dict(zip(TABLE1_EPOCHS, theirs, strict=True))), ("this run", ours)):
        form = "{:.2%}" if row.endswith("error") else "{:.3g}"
        cells = {epoch: "diverged" if np.isnan(value) else form.format(value) for epoch, value in values.items()}
        rows.append([row.replace("_", " "), whose, *(cells.get(epoch, "") for epoch in epochs)])
table(["epoch", "", *epochs], rows)

# %% [markdown]
# ## When does the last hidden layer become separable?
#
# The paper infers separability from a training error of zero. We test it directly, for any linear layer and not
# just the network's own, so it can come earlier. Tests are at every epoch up to 20, then about 12% apart, on the
# training set without augmentation.

# %%
events = zip(result["separable_at"], result["fitted_at"], strict=True)
table(
    ["replication", "first separable at epoch", "first without a training error at epoch"],
    [[number, *("never" if epoch is None else epoch for epoch in pair)] for number, pair in enumerate(events)],
)

# %% [markdown]
# The theorems cover a linear classifier on fixed features. Here the features move as well, so the figure is an
# analogy and tests no theorem.
