package provider

import "testing"

func TestOnlyAnUnusualAddressIsDescribed(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"":                           "openai:m",
		"https://api.openai.com/v1/": "openai:m",
		"http://me:hush@localhost:81/hush/v1?key=hush": "openai:m at http://localhost:81",
	} {
		config := Config{Endpoints: map[string]Endpoint{"openai": {URL: address, Key: "made-up"}}}
		if got := resolve(t, config, "openai:m").Describe(); got != want {
			t.Errorf("%q: got %q, want %q", address, got, want)
		}
	}
}

func TestOllamasCloudIsNotFree(t *testing.T) {
	t.Parallel()
	for name, free := range map[string]bool{"qwen3:8b": true, "gpt-oss:120b-cloud": false, "glm-4.6:cloud": false} {
		if _, known := catalog(t, Config{}).PriceOf("ollama:" + name); known != free {
			t.Errorf("%s has a price: %v", name, known)
		}
	}
}
