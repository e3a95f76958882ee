package draft

import "testing"

func TestReasoningIsDropped(t *testing.T) {
	t.Parallel()
	for _, reply := range []string{
		"Be brief.\n</think>\n\nHello.",
		"Be brief.</think>Hello.",
		"be brief</think>\nHello.",
		"</think>Hello.",
		"Try:\n´´´py\nx\n´´´\n</think>\nHello.",
		"<thought>* Be brief.</thought>Hello.",
		"\ufeff<thinking>\nBe brief.\n</thinking>\n<think></think>Hello.",
		"<think>Is ´</think>´ allowed?</think>Hello.",
		"[THINK]Be brief.[/THINK]Hello.",
		"<|channel>thought\nBe brief.<channel|>Hello.",
		"<|channel|>analysis<|message|>Be brief.<|end|><|start|>assistant<|channel|>final<|message|>Hello.<|return|>",
		"<|start|>assistant<|channel|>final <|constrain|>text<|message|>Hello.",
		"Be brief.<|end|><|start|>assistant<|channel|>final<|message|>Hello.",
		"analysisBe brief.assistantfinalHello.",
	} {
		if got := WithoutReasoning(ticks(reply)); got != "Hello." {
			t.Errorf("%q became %q", reply, got)
		}
	}
}

func TestUnfinishedReasoningLeavesNothing(t *testing.T) {
	t.Parallel()
	for _, reply := range []string{"<thought>Be", "<|channel>thought\nBe", "<|channel|>analysis<|message|>Be brief.<|end|>", "Be brief.\n</think>\n"} {
		if got := WithoutReasoning(reply); got != "" {
			t.Errorf("%q became %q", reply, got)
		}
	}
}

func TestTalkAboutTagsIsKept(t *testing.T) {
	t.Parallel()
	for _, reply := range []string{
		"The answer follows </think> in the reply.",
		"The reasoning ends with </think>\nand the answer follows.",
		"Split at ´</think>´.",
		"<think> and </think> enclose the reasoning.",
		"</think> ends the reasoning.",
		"An example:\n<think>\nHm.\n</think>\nHello.",
		"An example:\n´´´\nHm.\n</think>\n´´´\nThat is all.",
		"An example:\n\n    Hm.\n    </think>\n",
		"sample = '''\nHm.\n</think>\n'''\n",
		`{"feedback": "It starts with Hm.</think>Hello", "approved": false}`,
		"Harmony puts the answer after <|channel|>final<|message|> in a reply.",
		"It writes <|end|><|start|>assistant<|channel|>final<|message|> first.",
		"<step>\n<thought id=\"1\">Check.</thought>\n<action>Go.</action>\n</step>",
		"<reasoning>It is even.</reasoning><answer>4</answer>",
		"analysisResult = run()",
	} {
		if got := WithoutReasoning(ticks(reply)); got != ticks(reply) {
			t.Errorf("%q became %q", reply, got)
		}
	}
}
