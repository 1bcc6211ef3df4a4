"""BERT and its variants: tiny seeded checkpoints, and real encoders with an NLI head put on."""

import json
from collections.abc import Iterator
from pathlib import Path

import cases
import checkpoints
import models
import small_tokenizers
import torch
import transformers_reference
import wording
from checkpoints import TWO_CLASSES, Json
from safetensors import safe_open
from safetensors.torch import save_file

VARIANTS = ["bert", "roberta", "xlm-roberta", "distilbert"]
POSITIONS = 160
CASES = ["every_type_in_rows_of_unequal_length", "empty_state", "special_tokens_in_text"]
LONG_CASE = "long_text_loses_its_end"


def tiny(folder: Path, variant: str) -> None:
    if "roberta" in variant:
        tokenizer = small_tokenizers.roberta(has_template=variant == "xlm-roberta")
        config: Json = {"type_vocab_size": 1, "pad_token_id": 1, "layer_norm_eps": 1e-5}
        config |= {"max_position_embeddings": POSITIONS + 2}
        special = {"cls_token": "<s>", "sep_token": "</s>", "pad_token": "<pad>"}
    else:
        tokenizer, special = small_tokenizers.word_piece(), small_tokenizers.BRACKETED
        config = {"pad_token_id": tokenizer.token_to_id("[PAD]")}
        config |= {"max_position_embeddings": POSITIONS}
    keys = ["hidden_size", "num_attention_heads", "intermediate_size", "num_hidden_layers"]
    if variant == "distilbert":
        keys = ["dim", "n_heads", "hidden_dim", "n_layers"]
    config |= dict(zip(keys, [64 if variant == "bert" else 32, 2, 48, 2], strict=True))
    config |= {"model_type": variant, "vocab_size": tokenizer.get_vocab_size()}
    seed = 20 + VARIANTS.index(variant)
    tensors = checkpoints.nli(folder, tokenizer, config, TWO_CLASSES, seed, special)
    if variant == "bert":
        # As published: the names of the first release.
        for new, old in [("Norm.weight", "Norm.gamma"), ("Norm.bias", "Norm.beta")]:
            tensors = {name.replace(new, old): tensor for name, tensor in tensors.items()}
    checkpoints.save(folder, tensors, torch.float16)


def real(folder: Path, variant: str) -> None:
    """The published weights are one shard. A seeded head is another, unless they have their own."""
    source = models.download(variant)
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    del config["architectures"]
    checkpoints.write_json(folder / "config.json", config | checkpoints.labels(TWO_CLASSES))
    # DistilBERT's repository has no tokenizer.json, and its vocabulary is BERT's.
    words = models.download("bert") if variant == "distilbert" else source
    links = {name: words / name for name in ("tokenizer.json", "tokenizer_config.json")}
    for name, target in (links | {"encoder.safetensors": source / "model.safetensors"}).items():
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(target)
    with safe_open(source / "model.safetensors", "pt") as file:
        shards = dict.fromkeys(file.keys(), "encoder.safetensors")

    roberta = {"classifier.dense": 768, "classifier.out_proj": 2}
    products = {"bert": {"classifier": 2}, "distilbert": {}}.get(variant, roberta)
    generator, head = torch.Generator().manual_seed(30), {}
    for name, outputs in products.items():
        head[f"{name}.weight"] = 0.1 * torch.randn(outputs, 768, generator=generator)
        head[f"{name}.bias"] = 0.1 * torch.randn(outputs, generator=generator)
    save_file(head, folder / "head.safetensors")
    index = {"metadata": {}, "weight_map": shards | dict.fromkeys(head, "head.safetensors")}
    checkpoints.write_json(folder / "model.safetensors.index.json", index)


def documents(root: Path, requests: list[str]) -> Iterator[tuple[str, Json]]:
    """What `transformers` makes of the checkpoints in `root`, with and without a head."""
    asked = {name: cases.NLI[name] for name in requests}
    for variant in VARIANTS:
        folder = root / "checkpoints" / f"nli-{variant}"
        about = {"checkpoint": f"../checkpoints/{folder.name}"}
        answered = transformers_reference.answer_all(folder, asked, wording.gavel)
        yield folder.name, about | {"cases": answered}
        rows = transformers_reference.hidden_states(folder, ["Yes.", "My <pad> order is late."])
        yield f"{variant}-hidden", about | {"cases": rows}
