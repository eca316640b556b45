"""A real model, far too small for the work, behind a loopback server: whatever it says, the answers stay right."""

import pytest

import passdown
from tests.models.endpoint import Endpoint, completion

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"


def served(most_tokens):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(NAME), AutoModelForCausalLM.from_pretrained(NAME, dtype="float32")

    def reply(request):
        prompt = tokenizer.apply_chat_template(
            request.body["messages"], add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )
        new = model.generate(**prompt, max_new_tokens=most_tokens, do_sample=False)[0, prompt["input_ids"].shape[1] :]
        request.said = tokenizer.decode(new, skip_special_tokens=True)
        return completion(request.said, "stop" if new[-1] == tokenizer.eos_token_id else "length")

    return reply


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        server.replies = [served(40)]
        yield server


def test_a_real_models_reply_is_used_only_if_it_is_sound(endpoint):
    model, settings = passdown.ChatModel(NAME, url=endpoint.url), passdown.Settings(model_wait=300)
    assert "paris" in model([{"role": "user", "content": "Name the capital of France."}], wait=300).lower()

    with passdown.open(":memory:", pack="fab", model=model, settings=settings) as mem:
        mem.facts.set("ETCH-03", "pressure", "500 mTorr", valid_from="2025-01-01")
        answer = mem.session("ENG001").ask("What is the standard pressure of ETCH-03?")

    said = endpoint.requests[-1].said.strip()
    assert said and len(endpoint.requests) == 2
    assert "500 mTorr" in answer.text and [each.ref for each in answer.citations] == ["ETCH-03/pressure"]
    assert answer.text == said if answer.phrased_by == NAME else "reply was not used" in answer.fallback
