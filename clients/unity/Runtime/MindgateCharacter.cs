using System;
using UnityEngine;
using UnityEngine.Events;

namespace Mindgate
{
    /// <summary>A character that talks, remembers and acts. Its calls take effect in the order made.</summary>
    [AddComponentMenu("Mindgate/Mindgate Character")]
    public sealed class MindgateCharacter : MonoBehaviour
    {
        [Header("Gateway")]
        [Tooltip("Blank: the gateway that a Mindgate Launcher started.")]
        public string gatewayUrl = "http://127.0.0.1:8000";
        /// <summary>A player token, or a key. It is never saved in a scene, since a build is public.</summary>
        [NonSerialized] public string accessToken = "";
        [Tooltip("The longest that a request, or a whole reply, may take. 0: no limit.")]
        [Min(0)] public int timeoutSeconds = 180;
        [Tooltip("How often a message is sent again when the gateway is busy or can't be reached.")]
        [Min(0)] public int retries = 3;
        [Tooltip("Off: a reply's events all come once it is whole.")]
        public bool stream = true;

        [Header("Who")]
        [Tooltip("Which of the gateway's characters this is.")]
        public string agentId = "innkeeper";
        [Tooltip("Who speaks, and whose memory it is.")]
        public string userId = "player";
        public string userName = "";
        [Tooltip("If set, the conversation and its facts belong to this group.")]
        public string groupId = "";
        [Tooltip("One conversation. Facts outlast it.")]
        public string sessionId = "default";
        [Tooltip("Which world or playthrough.")]
        public string worldId = "default";

        [Header("Scene")]
        [Tooltip("What the character sees now.")]
        [TextArea] public string worldContext = "";
        [Tooltip("What is here now, to be asked about and acted on. One without an id is left out.")]
        public Thing[] things = new Thing[0];
        [Tooltip("Seconds since the world began. 0: the last time given.")]
        public double gameTime;
        [Tooltip("Tags of secret lore that the character may draw on.")]
        public string[] unlocked = new string[0];
        [Tooltip("On: only Allowed Actions are possible, and an empty list means none.")]
        public bool restrictActions;
        public string[] allowedActions = new string[0];

        [Header("Speech")]
        [Tooltip("A cap on generated text. 0: the gateway's own.")]
        [Min(0)] public int maxTokens;
        [Tooltip("Have the gateway speak each sentence.")]
        public bool voice;
        [Tooltip("Plays the voice. With none, play the clips from On Audio yourself.")]
        public AudioSource audioSource;

        [Header("Events")]
        public UnityEvent<TurnReply> onDecision = new UnityEvent<TurnReply>();
        public UnityEvent<string> onToken = new UnityEvent<string>();
        public UnityEvent<string> onSentence = new UnityEvent<string>();
        public UnityEvent<Sentence> onFace = new UnityEvent<Sentence>();
        public UnityEvent<string> onFlag = new UnityEvent<string>();
        public UnityEvent<AudioClip> onAudio = new UnityEvent<AudioClip>();
        public UnityEvent<Command> onAction = new UnityEvent<Command>();
        public UnityEvent<TurnReply> onReply = new UnityEvent<TurnReply>();
        public UnityEvent<Asset, byte[]> onAsset = new UnityEvent<Asset, byte[]>();
        public UnityEvent<Job> onJob = new UnityEvent<Job>();
        public UnityEvent<GatewayError> onError = new UnityEvent<GatewayError>();

        private readonly Gateway _gateway;
        private readonly JobWatcher _jobs;
        private readonly Speech _speech;
        private Turn _turn;
        private int _sentencesHeard;

        // Not Awake, which another script's call may precede. Nothing here touches the engine.
        public MindgateCharacter()
        {
            var transport = new UnityTransport(() => gatewayUrl, () => accessToken, () => timeoutSeconds);
            _gateway = new Gateway(transport);
            _jobs = new JobWatcher(_gateway) { Downloaded = GiveAsset, Ended = job => Raise(onJob, job), Failed = Fail };
            _speech = new Speech(transport)
            {
                SentenceBegan = GiveSentence, AudioBegan = clip => Raise(onAudio, clip), Failed = Fail,
            };
        }

        /// <summary>Whether a reply is awaited, arriving or still being spoken.</summary>
        public bool IsBusy => _speech.IsActive || (_turn != null && _turn.IsPending);

        /// <summary>The mouth's shape now, as the audio source plays a sentence. Otherwise "sil".</summary>
        public string CurrentViseme => _speech.Mouth;

        /// <summary>Send the player's words. It cuts off a reply that is under way.</summary>
        public void Say(string words) => StartTurn("say", words, null);

        public void Say(string words, params Attachment[] attachments) => StartTurn("say", words, attachments);

        /// <summary>Direct a line, such as "greet the traveller". It cuts off a reply that is under way.</summary>
        public void Cue(string direction) => StartTurn("cue", direction, null);

        /// <summary>Have the character say a written line. The player's next words may answer it.</summary>
        public void CharacterLine(string line) => StartTurn("character_line", line, null);

        /// <summary>Tell the character a line that the player picked from a menu. It gets no reply.</summary>
        public void PlayerLine(string line) => StartTurn("player_line", line, null);

        /// <summary>Let a goal move the character to speak or act. It does nothing while a reply is under way.</summary>
        public void Idle()
        {
            if (!IsBusy) StartTurn("idle", "", null);
        }

        /// <summary>Stop the reply. The character remembers only the sentences that onSentence gave.</summary>
        public void Cancel() => Cancel(_sentencesHeard);

        /// <summary>For a game that paces sentences itself. It also works once the reply is whole.</summary>
        public void Cancel(int sentencesHeard)
        {
            _speech.Stop();
            _sentencesHeard = Math.Max(0, sentencesHeard);
            _turn?.Cut(_sentencesHeard);
        }

        public void CancelJob(string jobId) => _jobs.Cancel(jobId, Fail);

        /// <summary>Tell every character of this world that something happened.</summary>
        public void ReportEvent(string text) => ReportEvent(new WorldEvent { text = text });

        public void ReportEvent(WorldEvent happened, Action done = null, Action<GatewayError> failed = null) =>
            _gateway.Report(happened.In(CurrentIds.World), done, failed ?? Fail);

        /// <summary>Tell how an action ended. Until then, the character doesn't remember it as done.</summary>
        public void ReportResult(Command command, CommandOutcome outcome, string detail = "") =>
            _gateway.Report(command, outcome, detail, Fail);

        public void GetStanding(Action<Standing> done, Action<GatewayError> failed = null) =>
            _gateway.Get("/v1/standing" + CurrentIds.Query(MemoryScope.Player), done, failed ?? Fail);

        /// <summary>Replace both the affinity toward this player and the unlocked tags.</summary>
        public void SetStanding(int affinity, params string[] tags) =>
            _gateway.Set(CurrentIds.Query(MemoryScope.Player), new Standing { affinity = affinity, tags = tags }, Fail);

        /// <summary>Get the flags that hold in this world.</summary>
        public void GetFlags(Action<string[]> done, Action<GatewayError> failed = null) =>
            _gateway.Get<FlagList>("/v1/flags" + CurrentIds.Query(MemoryScope.World), list => done(list.flags), failed ?? Fail);

        /// <summary>Get the memory as one string, for the game's save file.</summary>
        public void Save(MemoryScope scope, Action<string> done, Action<GatewayError> failed = null) =>
            _gateway.Save(CurrentIds.Query(scope), done, failed ?? Fail);

        /// <summary>Replace the memory with a save of the same scope.</summary>
        public void Load(MemoryScope scope, string save, Action done = null, Action<GatewayError> failed = null)
        {
            Cancel();
            _gateway.Load(CurrentIds.Query(scope), save, done, failed ?? Fail);
        }

        /// <summary>Erase the memory, as for a new game.</summary>
        public void Erase(MemoryScope scope, Action done = null, Action<GatewayError> failed = null)
        {
            Cancel();
            _gateway.Erase(CurrentIds.Query(scope), done, failed ?? Fail);
        }

        private Ids CurrentIds => new Ids(agentId, userId, groupId, sessionId, worldId);

        private void Update()
        {
            _turn?.Update(Time.realtimeSinceStartup);
            _jobs.Update(Time.realtimeSinceStartup);
            _speech.Advance(audioSource);
        }

        private void OnDisable() => Cancel();

        private void StartTurn(string kind, string prompt, Attachment[] attachments)
        {
            Cancel();
            _sentencesHeard = 0;
            _turn = new Turn(_gateway, CurrentIds)
            {
                Decided = GiveDecision,
                TokenCame = text => Raise(onToken, text),
                SentenceCame = Speak,
                Done = GiveReply,
                Failed = Fail,
                JobStarted = _jobs.Watch,
            };
            _turn.Start(new TurnRequest
            {
                kind = kind,
                prompt = prompt,
                attachments = attachments,
                user_name = userName,
                world_context = worldContext,
                things = Array.FindAll(things ?? new Thing[0], thing => !string.IsNullOrEmpty(thing?.id)),
                game_time = gameTime,
                unlocked = unlocked,
                restrict_actions = restrictActions,
                allowed_actions = allowedActions,
                max_tokens = maxTokens,
                voice = voice,
            }, stream, retries);
        }

        private void Speak(Sentence sentence)
        {
            _speech.Add(sentence, sentence.audio_url);
            _speech.Advance(audioSource);
        }

        private void GiveDecision(TurnReply decision)
        {
            Raise(onDecision, decision);
            foreach (string flag in decision.flags ?? new string[0]) Raise(onFlag, flag);
        }

        private void GiveSentence(Sentence sentence)
        {
            _sentencesHeard++;
            Raise(onFace, sentence);
            Raise(onSentence, sentence.text);
        }

        private void GiveReply(TurnReply reply)
        {
            if (!string.IsNullOrEmpty(reply.voice_error)) Fail(GatewayError.Of("voice_unavailable", reply.voice_error));
            foreach (Command command in reply.commands) Raise(onAction, command);
            Raise(onReply, reply);
        }

        private void GiveAsset(Asset asset, byte[] bytes)
        {
            if (asset.media_type == "audio/wav") _speech.Add(null, asset.url);
            Guarded(() => onAsset.Invoke(asset, bytes));
        }

        private void Fail(GatewayError error)
        {
            Debug.LogWarning($"mindgate: {error}", this);
            Raise(onError, error);
        }

        private static void Raise<T>(UnityEvent<T> listeners, T message) => Guarded(() => listeners.Invoke(message));

        // One faulty listener mustn't cost the game the rest of a reply.
        private static void Guarded(Action raise)
        {
            try
            {
                raise();
            }
            catch (Exception fault)
            {
                Debug.LogException(fault);
            }
        }
    }
}
