"""Sentence encoders: tiny seeded checkpoints, and the vectors that `transformers` gives a text."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import cases
import checkpoints
import small_tokenizers
import torch
import transformers_reference
from checkpoints import Json, Tensors
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel

REAL = ["minilm", "mpnet", "minilm-multilingual"]
TEXTS = [
    cases.TICKET,
    "",
    "Yes.",
    "My <pad> order [SEP] is  late.",
    " ".join(small_tokenizers.SENTENCES[20:]),
    cases.prose(7),
    cases.prose(40),
]


def bert(folder: Path) -> None:
    """Mean pooling, and weights that leave a token's vector mostly its word's own."""
    tokenizer = small_tokenizers.word_piece()
    # As published. The library ignores both.
    tokenizer.enable_truncation(16)
    tokenizer.enable_padding(length=16, pad_id=tokenizer.token_to_id("[PAD]"))
    config = {"model_type": "bert", "architectures": ["BertModel"], "hidden_size": 64}
    config |= {"pad_token_id": tokenizer.token_to_id("[PAD]"), "max_position_embeddings": 192}
    tensors = _write(folder, tokenizer, small_tokenizers.BRACKETED, config, seed=40)
    _write_modules(folder, ["Pooling", "Normalize"], "mean_tokens", width=64, max_tokens=160)
    for name, tensor in tensors.items():
        if any(part in name for part in ("position_emb", "token_type", "output.dense")):
            tensor *= 0.25
    checkpoints.save(folder, tensors, torch.float16)


def mpnet(folder: Path) -> None:
    """CLS pooling, and rows that reach the last bucket of distances."""
    tokenizer = small_tokenizers.roberta(has_template=False)
    special = {"cls_token": "<s>", "sep_token": "</s>", "pad_token": "<pad>"}
    config = {"model_type": "mpnet", "architectures": ["MPNetForMaskedLM"], "hidden_size": 32}
    config |= {"pad_token_id": 1, "max_position_embeddings": 202, "layer_norm_eps": 1e-5}
    tensors = _write(folder, tokenizer, special, config, seed=41)
    _write_modules(folder, ["Pooling"], "cls_token", width=32, max_tokens=200)
    tensors["encoder.relative_attention_bias.weight"] *= 3
    checkpoints.save(folder, tensors, torch.float32)


TINY: dict[str, Callable[[Path], None]] = {"embedding-bert": bert, "embedding-mpnet": mpnet}


def _write(folder: Path, tokenizer: Tokenizer, special: Json, config: Json, seed: int) -> Tensors:
    sizes = {"num_attention_heads": 2, "intermediate_size": 48, "num_hidden_layers": 2}
    sizes["vocab_size"] = tokenizer.get_vocab_size()
    checkpoints.write_json(folder / "config.json", config | sizes)
    checkpoints.write_tokenizer(folder, tokenizer, special)
    return checkpoints.random_like(AutoModel.from_config(AutoConfig.from_pretrained(folder)), seed)


def _write_modules(folder: Path, after: list[str], mode: str, width: int, max_tokens: int) -> None:
    modules = [
        {
            "idx": i,
            "name": str(i),
            "path": f"{i}_{kind}" if i else "",
            "type": f"sentence_transformers.models.{kind}",
        }
        for i, kind in enumerate(["Transformer", *after])
    ]
    checkpoints.write_json(folder / "modules.json", modules)
    modes = ["cls_token", "mean_tokens", "max_tokens", "mean_sqrt_len_tokens"]
    pooling = {f"pooling_mode_{it}": it == mode for it in modes}
    checkpoints.write_json(
        folder / "1_Pooling" / "config.json", {"word_embedding_dimension": width, **pooling}
    )
    limits = {"max_seq_length": max_tokens, "do_lower_case": False}
    checkpoints.write_json(folder / "sentence_bert_config.json", limits)


@torch.inference_mode()
def vectors(checkpoint: Path) -> list[Json]:
    """Each text runs alone, so there is no padding to leave out of a mean."""

    def setting(file: str, key: str) -> int:
        return json.loads((checkpoint / file).read_text(encoding="utf-8"))[key]

    tokenizer = transformers_reference.load_tokenizer(checkpoint)
    model = AutoModel.from_pretrained(checkpoint, dtype=torch.float32)
    longest = setting("sentence_bert_config.json", "max_seq_length")
    takes_first = setting("1_Pooling/config.json", "pooling_mode_cls_token")
    answered = []
    for text in TEXTS:
        ids = tokenizer(text, truncation=True, max_length=longest, padding=False)["input_ids"]
        [hidden] = model(torch.tensor([ids])).last_hidden_state
        vector = torch.nn.functional.normalize(hidden[0] if takes_first else hidden.mean(0), dim=0)
        rounded = [round(value, 7) for value in vector.tolist()]
        answered.append({"text": text, "ids": ids, "vector": rounded})
    return answered


def documents(root: Path) -> Iterator[tuple[str, Json]]:
    for name in TINY:
        answered = vectors(root / "checkpoints" / name)
        yield name, {"checkpoint": f"../checkpoints/{name}", "cases": answered}
