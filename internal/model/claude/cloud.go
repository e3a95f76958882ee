package claude

import (
	"slices"
	"strings"
)

// A Cloud is a platform through which the CLI can reach Claude, at that platform's cost.
type Cloud struct {
	Name string
	// Switch is the variable that sends the CLI there.
	Switch string
	// Secrets are those of its variables that hold a credential.
	Secrets  []string
	settings []string
}

// Clouds lists the platforms, each with the variables that the CLI needs for it.
var Clouds = []Cloud{{
	Name: "Bedrock", Switch: "CLAUDE_CODE_USE_BEDROCK",
	settings: []string{
		"AWS_REGION", "AWS_DEFAULT_REGION", "AWS_PROFILE", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CA_BUNDLE",
		"AWS_ROLE_ARN", "AWS_ROLE_SESSION_NAME", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_EC2_METADATA_DISABLED",
		"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
		"ANTHROPIC_BEDROCK_BASE_URL", "CLAUDE_CODE_SKIP_BEDROCK_AUTH",
	},
	Secrets: []string{
		"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK", "AWS_CONTAINER_AUTHORIZATION_TOKEN",
	},
}, {
	Name: "Vertex", Switch: "CLAUDE_CODE_USE_VERTEX",
	settings: []string{
		"CLOUD_ML_REGION", "ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "GOOGLE_APPLICATION_CREDENTIALS",
		"CLOUDSDK_CONFIG", "ANTHROPIC_VERTEX_BASE_URL", "CLAUDE_CODE_SKIP_VERTEX_AUTH",
	},
}, {
	Name: "Foundry", Switch: "CLAUDE_CODE_USE_FOUNDRY",
	settings: []string{
		"ANTHROPIC_FOUNDRY_RESOURCE", "ANTHROPIC_FOUNDRY_BASE_URL", "CLAUDE_CODE_SKIP_FOUNDRY_AUTH", "AZURE_TENANT_ID", "AZURE_CLIENT_ID",
		"AZURE_CLIENT_CERTIFICATE_PATH", "AZURE_FEDERATED_TOKEN_FILE", "AZURE_AUTHORITY_HOST", "AZURE_CONFIG_DIR", "IDENTITY_ENDPOINT",
	},
	Secrets: []string{"ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN", "AZURE_CLIENT_SECRET", "IDENTITY_HEADER"},
}}

// aliases say which of a cloud's models haiku, sonnet and opus stand for.
var aliases = []string{"ANTHROPIC_DEFAULT_HAIKU_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL", "ANTHROPIC_DEFAULT_OPUS_MODEL"}

// Needs reports whether the CLI reads the variable when it uses this cloud.
func (c Cloud) Needs(name string) bool {
	regionOfModel := c.Name == "Vertex" && strings.HasPrefix(name, "VERTEX_REGION_CLAUDE_")
	return name == c.Switch || regionOfModel || slices.Contains(slices.Concat(c.settings, c.Secrets, aliases), name)
}

// IsOn reports whether the CLI takes this value of a switch for a yes.
func IsOn(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(value)))
}

// cloudOf returns the cloud that env switches on.
func cloudOf(env []string) (_ Cloud, used bool) {
	for _, cloud := range Clouds {
		if IsOn(lookup(env, cloud.Switch)) {
			return cloud, true
		}
	}
	return Cloud{}, false
}
