using System;

namespace Mindgate
{
    [Serializable]
    internal sealed class TurnRequest
    {
        public string prompt;
        public string kind;
        public string request_id;
        public string session_id;
        public string user_id;
        public string user_name;
        public string agent_id;
        public string world_id;
        public string group_id;
        public string world_context;
        public Thing[] things;
        public double game_time;
        public string[] unlocked;
        public bool restrict_actions;
        public string[] allowed_actions;
        public Attachment[] attachments;
        public int max_tokens;
        public bool voice;
        public bool stream;
    }

    /// <summary>A file that goes with the player's words.</summary>
    [Serializable]
    public sealed class Attachment
    {
        public string media_type;
        public string data;
        public string asset_id;

        public static Attachment FromBytes(string mediaType, byte[] bytes) =>
            new Attachment { media_type = mediaType, data = Convert.ToBase64String(bytes) };

        /// <summary>An earlier result, which the gateway still holds.</summary>
        public static Attachment FromAsset(Asset asset) => new Attachment { asset_id = asset.id };
    }
}
