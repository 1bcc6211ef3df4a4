"""What `transformers` computes for an NLI checkpoint or a bare encoder."""

import json
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, PreTrainedTokenizerFast
from wording import Wording, text

Json = dict[str, Any]
MAX_TOKENS = 512


def load_tokenizer(checkpoint: Path) -> Any:
    # The repository's own file, unchanged: AutoTokenizer would rebuild DeBERTa's normaliser.
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(checkpoint / "tokenizer.json"))
    tokenizer.pad_token = "[PAD]" if "[PAD]" in tokenizer.get_vocab() else "<pad>"
    return tokenizer


class Nli:
    def __init__(self, checkpoint: Path, dtype: torch.dtype = torch.float32) -> None:
        self.tokenizer = load_tokenizer(checkpoint)
        self.model = AutoModelForSequenceClassification.from_pretrained(checkpoint, dtype=dtype)
        config = self.model.config
        self.entailment = config.label2id["entailment"]
        unused = config.pad_token_id + 1 if "roberta" in config.model_type else 0
        self.max_tokens = min(MAX_TOKENS, config.max_position_embeddings - unused)

    def pairs(self, state: str, hypotheses: list[str]) -> Any:
        return self.tokenizer(
            [state] * len(hypotheses),
            hypotheses,
            truncation="only_first",
            max_length=self.max_tokens,
            return_token_type_ids=True,
        )

    def rows(self, state: str, hypotheses: list[str]) -> list[list[int]]:
        return self.pairs(state, hypotheses)["input_ids"]

    @torch.inference_mode()
    def classify(self, rows: list[list[int]], types: list[list[int]] | None = None) -> torch.Tensor:
        inputs = {"input_ids": rows} | ({"token_type_ids": types} if types else {})
        batch = self.tokenizer.pad(inputs, return_tensors="pt")
        return self.model(**batch).logits.float()

    def option_logits(self, classes: torch.Tensor) -> torch.Tensor:
        """Each row's entailment; for a lone row, all other classes against its entailment."""
        if len(classes) > 1:
            return classes[:, self.entailment]
        others = [i for i in range(classes.shape[1]) if i != self.entailment]
        return torch.stack([classes[0, others].logsumexp(0), classes[0, self.entailment]])

    def answer(self, request: Json, wording: Wording) -> Json:
        state = text(request["state"])
        answers, truncated = [], False
        for name, question in request["questions"].items():
            hypotheses = wording(question)
            rows = self.rows(state, hypotheses)
            truncated |= rows != self.tokenizer([state] * len(rows), hypotheses)["input_ids"]
            # Of these models' own tokenizer classes, only BERT's passes token types that are read.
            is_typed = self.model.config.model_type == "bert"
            types = self.pairs(state, hypotheses)["token_type_ids"] if is_typed else None
            logits = self.option_logits(self.classify(rows, types))
            answers.append(
                {
                    "id": name,
                    "rows": rows,
                    "logits": [round(logit, 5) for logit in logits.tolist()],
                    "probabilities": [round(p, 6) for p in logits.softmax(0).tolist()],
                }
            )
        return {"state_truncated": truncated, "answers": answers}


def answer_all(checkpoint: Path, cases: dict[str, str], wording: Wording) -> list[Json]:
    nli = Nli(checkpoint)
    return [
        {"name": name, "request": request} | nli.answer(json.loads(request), wording)
        for name, request in cases.items()
    ]


@torch.inference_mode()
def hidden_states(checkpoint: Path, texts: list[str]) -> list[Json]:
    """Each text runs alone, so a batch in the engine is compared with rows that saw no padding."""
    tokenizer = load_tokenizer(checkpoint)
    model = AutoModel.from_pretrained(checkpoint, dtype=torch.float32)
    rows = tokenizer(texts)["input_ids"]
    states = [model(torch.tensor([ids])).last_hidden_state.flatten().tolist() for ids in rows]
    return [
        {"ids": ids, "hidden": [round(value, 6) for value in hidden]}
        for ids, hidden in zip(rows, states, strict=True)
    ]
