"""Small tokenizers of the published kinds."""

import json
import string
from collections import Counter
from itertools import product
from math import log
from pathlib import Path

from tokenizers import (
    AddedToken,
    Regex,
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)

SENTENCES = Path(__file__).with_name("sentences.txt").read_text(encoding="utf-8").splitlines()
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
BRACKETED = {
    "cls_token": "[CLS]",
    "sep_token": "[SEP]",
    "pad_token": "[PAD]",
    "mask_token": "[MASK]",
    "unk_token": "[UNK]",
}


def byte_level() -> Tokenizer:
    """ModernBERT's kind: NFC, byte-level BPE, special tokens last."""
    tokenizer = _trained_on_bytes()
    mask = AddedToken("[MASK]", lstrip=True, special=True)
    tokenizer.add_special_tokens(["[UNK]", "[CLS]", "[SEP]", "[PAD]", mask])
    return _wrapping_in(tokenizer, "[CLS]", "[SEP]")


def for_decoders(special: list[str]) -> Tokenizer:
    """As in Qwen's, most pairs of capitals are one token."""
    tokenizer = _trained_on_bytes()
    model = json.loads(tokenizer.to_str())["model"]
    vocabulary, merges = model["vocab"], [tuple(pair) for pair in model["merges"]]
    for first, second in product("ABCDEFGHIJ", string.ascii_uppercase.replace("Q", "")):
        if first + second not in vocabulary:
            vocabulary[first + second] = len(vocabulary)
            merges.append((first, second))
    tokenizer.model = models.BPE(vocabulary, merges)
    tokenizer.add_special_tokens(special)
    return tokenizer


def _trained_on_bytes(first: list[str] | None = None) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=763, initial_alphabet=alphabet, special_tokens=first or [], show_progress=False
    )
    tokenizer.train_from_iterator(SENTENCES, trainer)
    return tokenizer


def metaspace() -> Tokenizer:
    """mmBERT's kind: Metaspace BPE with byte fallback, and `<s>`, `</s>` as decoys."""
    trained = Tokenizer(models.BPE())
    trained.pre_tokenizer = pre_tokenizers.Metaspace()
    trained.train_from_iterator(SENTENCES, trainers.BpeTrainer(vocab_size=500, show_progress=False))
    model = json.loads(trained.to_str())["model"]

    special = ["<pad>", "<eos>", "<bos>", "<unk>", "<mask>", "<s>", "</s>"]
    special += ["<start_of_turn>", "<end_of_turn>"]
    vocabulary = {token: i for i, token in enumerate([*special, *BYTES, *model["vocab"]])}
    merges = [tuple(pair) for pair in model["merges"]]
    tokenizer = Tokenizer(models.BPE(vocabulary, merges, unk_token="<unk>", byte_fallback=True))
    tokenizer.normalizer = normalizers.Replace(" ", "▁")
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Metaspace()])
    tokenizer.add_special_tokens(special)
    return _wrapping_in(tokenizer, "<bos>", "<eos>")


def unigram() -> Tokenizer:
    """DeBERTa's kind. Pieces are counted here because the library's trainer takes no seed."""
    counts: Counter[str] = Counter()
    for word in " ".join(SENTENCES).split():
        counts.update(["▁" + word.strip('.,;:?"'), "▁", *word])
    special = ["[PAD]", "[CLS]", "[SEP]", "[UNK]"]
    pieces = [(token, 0.0) for token in [*special, *BYTES]]
    pieces += [(piece, round(log(n / counts.total()), 4)) for piece, n in sorted(counts.items())]

    tokenizer = Tokenizer(models.Unigram(pieces, unk_id=3, byte_fallback=True))
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.Strip(), normalizers.NFKC(), normalizers.Replace(Regex(" {2,}"), " ")]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Metaspace()])
    tokenizer.add_special_tokens([*special, "[MASK]"])
    return _wrapping_in(tokenizer, "[CLS]", "[SEP]")


def word_piece() -> Tokenizer:
    """BERT's kind: lower case, and a token type for each text. Other scripts are unknown."""
    letters = string.ascii_lowercase + string.digits + string.punctuation
    words = sorted(word for word in set(" ".join(SENTENCES).lower().split()) if word.isalpha())
    pieces = [*BRACKETED.values(), *letters, *(f"##{letter}" for letter in letters), *words]
    vocabulary = {piece: i for i, piece in enumerate(dict.fromkeys(pieces))}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.add_special_tokens(list(BRACKETED.values()))
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 0))
    return tokenizer


def roberta(has_template: bool) -> Tokenizer:
    """Two separators part a pair. XLM-RoBERTa's file spells that out as a template."""
    tokenizer = _trained_on_bytes(["<s>", "<pad>", "</s>"])
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    if has_template:
        tokenizer.post_processor = processors.TemplateProcessing(
            single="<s> $A </s>",
            pair="<s> $A </s> </s> $B </s>",
            special_tokens=[("<s>", 0), ("</s>", 2)],
        )
    return tokenizer


def _wrapping_in(tokenizer: Tokenizer, cls: str, sep: str) -> Tokenizer:
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"{cls} $A {sep}",
        pair=f"{cls} $A {sep} $B {sep}",
        special_tokens=[(token, tokenizer.token_to_id(token)) for token in (cls, sep)],
    )
    return tokenizer
