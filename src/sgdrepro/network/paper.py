"""What Nacson, Srebro and Soudry report of their network, and whether a run repeats their experiment."""

from typing import Any

TABLE1_EPOCHS = (50, 100, 200, 400, 2000, 4000)
TABLE1 = {
    "train_loss": (0.1, 0.03, 0.02, 0.002, 1e-4, 3e-5),
    "train_error": (0.04, 0.012, 0.006, 0.0007, 0, 0),
    "validation_loss": (0.52, 0.55, 0.77, 0.77, 1.01, 1.18),
    "validation_error": (0.124, 0.104, 0.111, 0.091, 0.0892, 0.089),
}
CAPTION_ERROR = 0.083  # Figure 1's final validation error, which is not the table's


def departures(result: dict[str, Any]) -> list[str]:
    """How a run differs from the paper's experiment, its length aside. The paper states no widths."""
    settings, conditions = result["settings"], result["conditions"]
    if not (cifar10 := settings["cifar10"]):
        return [f"a small fully connected network on {conditions['origin']['description']}"]
    layers, images = depth(settings), (conditions["train_size"], conditions["validation_size"])
    optimiser = (settings["rate"], settings["momentum"], settings["batch_size"])
    differs = {
        conditions["origin"]["description"]: not conditions["origin"]["official"],
        f"{images[0]:,} training and {images[1]:,} validation images": images != (50_000, 10_000),
        f"{layers} layers": layers != 18,
        "no augmentation": not cifar10["augment"],
        "rate {:g}, momentum {:g} and batches of {}".format(*optimiser): optimiser != (0.1, 0.9, 256),
    }
    return [difference for difference, applies in differs.items() if applies]


def depth(settings: dict[str, Any]) -> int:
    """Of a residual network: two convolutions a block, the first convolution, and the last layer."""
    return 2 * settings["cifar10"]["blocks"] * len(settings["widths"]) + 2
