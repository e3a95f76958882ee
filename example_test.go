package redraft_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

// The examples run against scripted models. For real ones, get the Config from
// [redraft.ConfigFromEnv].
func Example() {
	config, done := scriptedConfig()
	defer done()

	ctx := context.Background()
	client, err := redraft.Open(ctx, config)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	job, err := client.Run(ctx, tasks.Spec{Task: "Greet the user.", ReviewCriteria: "Polite."})
	if err != nil {
		log.Fatal(err)
	}
	for _, attempt := range job.History {
		fmt.Printf("%q: %s\n", attempt.Draft, attempt.Verdict.Feedback)
	}
	fmt.Println(job.State, job.FinalOutput)
	// Output:
	// "Hey.": Too curt.
	// "Good morning!": Fine.
	// approved Good morning!
}

// With a schema, the job's Data is JSON that fits it.
func ExampleClient_Run_outputSchema() {
	client, done := scriptedClient()
	defer done()

	job, err := client.Run(context.Background(), tasks.Spec{
		Task: "Describe the stool.",
		OutputSchema: json.RawMessage(`{
			"type": "object",
			"properties": {"material": {"enum": ["oak", "steel"]}, "weight_kg": {"type": "number"}},
			"required": ["material", "weight_kg"]
		}`),
	})
	if err != nil || !job.State.Succeeded() {
		log.Fatal(job.State, err)
	}
	var listing struct {
		Material string  `json:"material"`
		WeightKg float64 `json:"weight_kg"`
	}
	if err := json.Unmarshal(job.Data, &listing); err != nil {
		log.Fatal(err)
	}
	fmt.Println(job.History[0].Flaw)
	fmt.Printf("%+v\n", listing)
	// Output:
	// it does not fit the schema: weight_kg: got string, want number
	// {Material:oak WeightKg:4.5}
}

func ExampleClient_RunParallel() {
	client, done := scriptedClient()
	defer done()

	jobs, err := client.RunParallel(context.Background(), []tasks.Spec{
		{Name: "Greeting", Task: "Greet the user.", MaxRetries: new(0)},
		{Name: "Colour", Task: "Name a colour."},
	}, 4)
	if err != nil {
		log.Fatal(err)
	}
	for _, job := range jobs {
		fmt.Println(job.Name, job.State)
	}
	// Output:
	// Greeting rejected
	// Colour approved
}

func ExampleClient_Pipeline() {
	client, done := scriptedClient()
	defer done()

	jobs, err := client.Pipeline(context.Background(), []tasks.Spec{
		{Task: "Name a colour.", Critical: true},
		{Task: "Translate it into Portuguese.", UsePreviousOutput: true},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, job := range jobs {
		fmt.Println(job.StepName, job.FinalOutput)
	}
	// Output:
	// Step 1 Green
	// Step 2 Verde
}

func ExampleClient_Generate() {
	client, done := scriptedClient()
	defer done()

	job, err := client.Generate(context.Background(), tasks.Spec{Task: "Greet the user."})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(job.State, job.FinalOutput)
	// Output: completed Hey.
}

func ExampleClient_Review() {
	client, done := scriptedClient()
	defer done()

	verdict, err := client.Review(context.Background(), tasks.Spec{Task: "Greet the user."}, "Hey.")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(verdict.Approved, verdict.Feedback)
	// Output: false Too curt.
}

func ExampleClient_Decide() {
	client, done := scriptedClient()
	defer done()

	answer, err := client.Decide(context.Background(), "Which cache?", "Three replicas.")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer)
	// Output: A shared one.
}

// Enqueue, Work and Wait may each be in a process of its own.
func ExampleClient_Work() {
	client, done := scriptedClient()
	defer done()

	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- client.Work(ctx) }()

	batch, err := client.Enqueue(ctx, tasks.Submission{Tasks: []tasks.Spec{{Task: "Name a colour."}}})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := client.Wait(ctx, batch.ID, redraft.WaitOptions{}); err != nil {
		log.Fatal(err)
	}
	for job, err := range client.Results(ctx, batch.ID, redraft.Filter{State: tasks.Approved}) {
		fmt.Println(job.FinalOutput, err)
	}
	stop()
	fmt.Println(<-stopped)
	// Output:
	// Green <nil>
	// <nil>
}
