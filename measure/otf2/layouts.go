package otf2

// A field is a part of a record, named after the field of Event that holds it.
type field uint8

const (
	fRegion field = iota
	fOp
	fParadigm
	fMode
	fComm
	fPeer
	fTag
	fBytes
	fReceived
	fID
	fID32
	fOrder
	fCount
	fFlags
	fWindow
	fGroup
	fMetric
	fParam
	fContext
	fText
	fHandle
	fInt
	fStop
	fValues
	fArguments
)

// layouts lists the fields of each kind of event, in the order that files have them.
var layouts = [256][]field{
	BufferFlush:                   {fStop},
	MeasurementOnOff:              {fMode},
	Enter:                         {fRegion},
	Leave:                         {fRegion},
	MpiSend:                       {fPeer, fComm, fTag, fBytes},
	MpiIsend:                      {fPeer, fComm, fTag, fBytes, fID},
	MpiIsendComplete:              {fID},
	MpiIrecvRequest:               {fID},
	MpiRecv:                       {fPeer, fComm, fTag, fBytes},
	MpiIrecv:                      {fPeer, fComm, fTag, fBytes, fID},
	MpiRequestTest:                {fID},
	MpiRequestCancelled:           {fID},
	MpiCollectiveBegin:            {},
	MpiCollectiveEnd:              {fOp, fComm, fPeer, fBytes, fReceived},
	ompFork:                       {fCount},
	ompJoin:                       {},
	ompAcquireLock:                {fID32, fOrder},
	ompReleaseLock:                {fID32, fOrder},
	OmpTaskCreate:                 {fID},
	OmpTaskSwitch:                 {fID},
	OmpTaskComplete:               {fID},
	MetricValues:                  {fMetric, fValues},
	ParameterString:               {fParam, fText},
	ParameterInt:                  {fParam, fInt},
	ParameterUnsignedInt:          {fParam, fInt},
	RmaWinCreate:                  {fWindow},
	RmaWinDestroy:                 {fWindow},
	RmaCollectiveBegin:            {},
	RmaCollectiveEnd:              {fOp, fFlags, fWindow, fPeer, fBytes, fReceived},
	RmaGroupSync:                  {fFlags, fWindow, fGroup},
	RmaRequestLock:                {fWindow, fPeer, fID, fMode},
	RmaAcquireLock:                {fWindow, fPeer, fID, fMode},
	RmaTryLock:                    {fWindow, fPeer, fID, fMode},
	RmaReleaseLock:                {fWindow, fPeer, fID},
	RmaSync:                       {fWindow, fPeer, fMode},
	RmaWaitChange:                 {fWindow},
	RmaPut:                        {fWindow, fPeer, fBytes, fID},
	RmaGet:                        {fWindow, fPeer, fBytes, fID},
	RmaAtomic:                     {fWindow, fPeer, fMode, fBytes, fReceived, fID},
	RmaOpCompleteBlocking:         {fWindow, fID},
	RmaOpCompleteNonBlocking:      {fWindow, fID},
	RmaOpTest:                     {fWindow, fID},
	RmaOpCompleteRemote:           {fWindow, fID},
	ThreadFork:                    {fParadigm, fCount},
	ThreadJoin:                    {fParadigm},
	ThreadTeamBegin:               {fComm},
	ThreadTeamEnd:                 {fComm},
	ThreadAcquireLock:             {fParadigm, fID32, fOrder},
	ThreadReleaseLock:             {fParadigm, fID32, fOrder},
	ThreadTaskCreate:              {fComm, fPeer, fID32},
	ThreadTaskSwitch:              {fComm, fPeer, fID32},
	ThreadTaskComplete:            {fComm, fPeer, fID32},
	ThreadCreate:                  {fComm, fID},
	ThreadBegin:                   {fComm, fID},
	ThreadWait:                    {fComm, fID},
	ThreadEnd:                     {fComm, fID},
	CallingContextEnter:           {fContext, fCount},
	CallingContextLeave:           {fContext},
	CallingContextSample:          {fContext, fCount, fHandle},
	IoCreateHandle:                {fHandle, fMode, fFlags, fTag},
	IoDestroyHandle:               {fHandle},
	IoDuplicateHandle:             {fHandle, fID32, fTag},
	IoSeek:                        {fHandle, fInt, fMode, fBytes},
	IoChangeStatusFlags:           {fHandle, fTag},
	IoDeleteFile:                  {fMode, fHandle},
	IoOperationBegin:              {fHandle, fMode, fFlags, fBytes, fID},
	IoOperationTest:               {fHandle, fID},
	IoOperationIssued:             {fHandle, fID},
	IoOperationComplete:           {fHandle, fBytes, fID},
	IoOperationCancelled:          {fHandle, fID},
	IoAcquireLock:                 {fHandle, fMode},
	IoReleaseLock:                 {fHandle, fMode},
	IoTryLock:                     {fHandle, fMode},
	ProgramBegin:                  {fText, fArguments},
	ProgramEnd:                    {fInt},
	NonBlockingCollectiveRequest:  {fID},
	NonBlockingCollectiveComplete: {fOp, fComm, fPeer, fBytes, fReceived, fID},
	CommCreate:                    {fComm},
	CommDestroy:                   {fComm},
}

// unsized reports whether records of a kind have no length, but just one compressed field.
func (k Kind) unsized() bool {
	const kinds uint64 = 1<<Enter | 1<<Leave | 1<<MpiIsendComplete | 1<<MpiIrecvRequest | 1<<MpiRequestTest |
		1<<MpiRequestCancelled | 1<<ompFork | 1<<OmpTaskCreate | 1<<OmpTaskSwitch | 1<<OmpTaskComplete
	return kinds>>k&1 != 0
}
