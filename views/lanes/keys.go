package lanes

// A Command is one of the script's. That without a name only explains what the pointer does.
type Command struct {
	Name, Title string
	Keys        []string
}

func command(name, title string, keys ...string) Command { return Command{name, title, keys} }

// Keys is both the page's help and the script's table of keys.
var Keys = []struct {
	Title    string
	Commands []Command
}{
	{"Time", []Command{
		command("zoom-in", "Zoom in", "+", "=", "w"), command("zoom-out", "Zoom out", "-", "s"),
		command("earlier", "Earlier", "ArrowLeft", "a"), command("later", "Later", "ArrowRight", "d"),
		command("zoom-selected", "Zoom to the selection or the call", "f"), command("whole", "Show the whole trace", "0", "Home"),
	}},
	{"Rows", []Command{
		command("fewer-rows", "Fewer, taller rows", "]"), command("more-rows", "More rows", "["),
		command("up", "Pick the row above", "ArrowUp"), command("down", "Pick the row below", "ArrowDown"),
		command("page-up", "Scroll up", "PageUp"), command("page-down", "Scroll down", "PageDown"),
		command("unfold", "Unfold or fold its call stack", "u"),
	}},
	{"Find and select", []Command{
		command("find", "Find a function", "/"), command("next", "Next visit", "n"), command("previous", "Previous visit", "N"),
		command("select", "Select the call, or all that is shown", "v"), command("clear", "Select nothing", "Escape"),
		command("align", "Align two traces at the call", "g"),
	}},
	{"Show", []Command{
		command("messages", "Messages", "m"), command("collectives", "Collectives", "o"), command("waits", "Waits", "x"),
		command("critical", "Critical path", "c"), command("theme", "Light or dark", "T"), command("help", "These keys", "?"),
	}},
	{"Pointer", []Command{
		command("", "Zoom", "Wheel"), command("", "Move", "Shift", "Drag"), command("", "Select and measure an interval", "Drag"),
		command("", "Zoom the rows", "Alt", "Wheel"), command("", "Pick a call", "Click"), command("", "Zoom to a call", "Double click"),
	}},
}
